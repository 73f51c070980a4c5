#pragma once

// A program's computations, ready to run on a subgroup's registers.

#include "simulator/arithmetic/row_code.hpp"
#include "simulator/machine/lanes.hpp"

namespace lanewise::sim {

static_assert(kLongestRow == kMostLanes);

// It knows nothing of undefined bits. Each way to run it returns false, with nothing done, for an
// undefined_if whose condition holds in some lane.
struct VectorStep {
  [[nodiscard]] bool has_code() const { return code.run != nullptr; }

  // When every lane of a row runs.
  bool run_on_all(u32* words) const {
    return code(words + offsets[0], words + offsets[1], words + offsets[2], words + offsets[3]);
  }
  bool run_on(u32* words, Lanes lanes) const;

  std::array<u32, 4> rows{};  // the result's, and each operand's
  std::array<u32, 4> offsets{};
  RowCode code;
  std::array<bool, 4> is_wide{};
  bool minds_idle_lanes = false;  // What they hold could make it slow, or fail.
};

// It has code if the instruction is a computation. The program must outlive it.
VectorStep vector_step(const Instruction& instruction, const Program& program, u32 width);

inline LaneBits bits_of(Lanes lanes) {
  return {lanes.word(0) | u64{lanes.word(1)} << 32, lanes.word(2) | u64{lanes.word(3)} << 32};
}

// The lanes in which a row is not zero.
inline Lanes lanes_with(const u32* row, u32 stride) {
  const LaneBits found = widest_vector_unit().nonzero(row, stride);
  return {found[0], found[1]};
}

}  // namespace lanewise::sim
