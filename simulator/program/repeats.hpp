#pragma once

// Removes the work that unoptimised code repeats. Only computations go or move, and each lane's
// values keep their bits and their origins, so every access, branch and finding stays.

#include "simulator/program/flow.hpp"
#include "simulator/program/program.hpp"

namespace lanewise::sim {

// Turns a computation into a copy where its result is a constant, or is at hand in its block, and
// reads the original of a copy that is made only once. It may add constants, and so registers.
void reuse_values(std::vector<BasicBlock>& blocks, Program& program, u32& registers);

// Moves what is the same in every round of a loop to before the loop.
void hoist_from_loops(std::vector<BasicBlock>& blocks, const Program& program, u32 registers);

}  // namespace lanewise::sim
