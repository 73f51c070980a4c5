#pragma once

#include "simulator/ptx/opcodes.hpp"

namespace lanewise::sim::ptx {

// What a plain ld or st moves.
struct Transfer {
  std::size_t address = 0;  // which operand that is
  u32 element_bytes = 0;
  u32 bytes = 0;
};

std::optional<Transfer> transfer_of(const Statement& statement);

// A compiler puts all of a function's local variables in one array, which hides an index that runs
// from one into the next. In unoptimised code this gives each a declaration of its own, by the
// debug information and by the addresses that the code takes. Null if there is nothing to part.
std::unique_ptr<Body> with_locals_apart(const Module& module, const Body& body);

}  // namespace lanewise::sim::ptx
