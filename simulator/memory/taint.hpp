#pragma once

#include "simulator/program/program.hpp"

namespace lanewise::sim {

struct Grid;

// One thread at one instruction.
struct Actor {
  const Grid* grid = nullptr;
  u64 block = 0;
  u32 slot = 0;  // its subgroup times the width, plus its lane
  u32 pc = 0;
};

// Where an undefined value came from.
struct Origin {
  Actor maker;
  u64 witness = 0;        // the operand at fault, or the offset of unset memory
  u32 window = 0;         // of that memory
  u32 first_use = kNone;  // by anything but a copy; in the maker's launch, that instruction

  // It depends on blocks that were not run, so it is neither unset nor wrong.
  [[nodiscard]] bool is_unknown() const { return maker.grid == nullptr; }
};

// The bits of a value that are undefined.
struct Taint {
  u64 bits = 0;
  Origin origin;
};

}  // namespace lanewise::sim
