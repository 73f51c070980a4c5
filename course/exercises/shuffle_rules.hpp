#pragma once

// Which lane each of CUDA's shuffles reads, as the PTX manual defines shfl.sync.

#include <algorithm>

#include "common/data/element.hpp"

namespace lanewise {

enum class Shuffle { index, up, down, butterfly };

// `width` is the segment's, and is clamped to `lanes`, the warp's.
constexpr u32 shuffle_source(Shuffle kind, u32 lane, u32 operand, u32 width, u32 lanes) {
  width = std::min(width, lanes);
  const u32 first = lane / width * width;
  const u32 end = first + width;
  const u32 offset = operand % std::max(lanes, 32U);
  switch (kind) {
    case Shuffle::index: return first + operand % width;
    case Shuffle::up: return lane >= first + offset ? lane - offset : lane;
    case Shuffle::down: return lane + offset < end ? lane + offset : lane;
    case Shuffle::butterfly: break;
  }
  return (lane ^ offset) < end ? lane ^ offset : lane;
}

}  // namespace lanewise
