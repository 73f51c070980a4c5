#pragma once

#include "course/exercises/ops/operation.hpp"

namespace lanewise::ops {

// A lane's operand is (state & keep) ^ flip, with its 32-bit state in both halves.
struct OperandMask {
  u64 keep = 0;
  u64 flip = 0;
};

// `decides` marks the one lane of its warp that may differ from the rest.
OperandMask operand_mask(Operands kind, ElementType type, u32 lane, bool decides, u64 random);

}  // namespace lanewise::ops
