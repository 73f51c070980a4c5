#pragma once

#include "cuda/ptx/tokens.hpp"

namespace lanewise::cuda::ptx {

// For ".reg", and for ".reg.b32" as inline assembly often writes it.
std::optional<StateSpace> space_named(std::string_view directive);

// From the state space up to the first name: what all the names of a declaration have in common.
Variable read_attributes(Tokens& in);

// What follows a name: its extents and its initializer.
void read_extents(Tokens& in, const std::string& file, Variable& variable);

std::vector<Operand> read_initializer(Excerpt initializer, const std::string& file);

}  // namespace lanewise::cuda::ptx
