#pragma once

#include "common/exercises/observation.hpp"
#include "common/plan/case.hpp"

namespace lanewise {

// Writes each side's inputs and outputs under the case's `save_to`, and notes where.
void save_buffers(const Case& request, std::span<const ObservedSide> sides,
                  std::vector<std::string>& notes);

}  // namespace lanewise
