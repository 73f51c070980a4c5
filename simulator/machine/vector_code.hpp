#pragma once

// The commonest computations, for a whole subgroup at once.

#include "simulator/machine/block.hpp"

namespace lanewise::sim {

// The lanes that run, in the form that vector code takes.
struct ActiveLanes {
  void set(Lanes wanted);

  Lanes lanes;
  u32 begin = 0;  // whole vectors that hold them all
  u32 end = 0;
  alignas(16) PerLane<u32> masks{};  // all ones or all zeros
};

// An instruction, ready to run on registers that have no undefined bits.
struct VectorStep {
  // False, with nothing done, if a result would be undefined or must be flushed.
  using Code = bool (*)(u32* words, const VectorStep& step, const ActiveLanes& active);

  Code code = nullptr;        // null if it must be run lane by lane
  std::array<u32, 4> rows{};  // the result's, and each operand's
  std::array<u32, 4> offsets{};
  u32 detail = 0;  // outcomes, a shift or a mask
  Code unflushed = nullptr;
};

VectorStep vector_step(const Instruction& instruction, const Program& program, u32 width);

// The active lanes in which a row is not zero.
Lanes lanes_with(const u32* row, const ActiveLanes& active);

}  // namespace lanewise::sim
