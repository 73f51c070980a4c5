#pragma once

#include "simulator/program/builder.hpp"

namespace lanewise::sim {

// Turns code with labels, and with `registers` that are each a row of their own, into code that can
// run. Unoptimised SPIR-V is mostly copies, which go. So does work whose result nothing uses.
void tidy(Program& program, u32 registers, const Tidying& tidying);

}  // namespace lanewise::sim
