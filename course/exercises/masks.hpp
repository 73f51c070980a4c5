#pragma once

// A lane mask is stored as one 32-bit word for each 32 lanes, lowest first.

#include <fmt/core.h>

#include <span>
#include <string>

#include "common/data/element.hpp"

namespace lanewise {

constexpr u32 mask_words(u32 width) { return ceil_div(width, 32); }

inline void set_lane(std::span<u32> mask, std::size_t lane) {
  mask[lane / 32] |= 1U << (lane % 32);
}

inline bool has_lane(std::span<const u32> mask, std::size_t lane) {
  return (mask[lane / 32] >> (lane % 32) & 1) != 0;
}

// "0x0000ffff": a digit for each four lanes, with lane 0 at the right.
inline std::string format_mask(std::span<const u32> mask, u32 width) {
  std::string text = "0x";
  for (u32 word = mask_words(width); word-- > 0;)
    text += fmt::format("{:0{}x}", mask[word], std::min(width, 32U) / 4);
  return text;
}

// "X..X....", with lane 0 at the left.
inline std::string draw_mask(std::span<const u32> mask, u32 width) {
  std::string lanes;
  for (u32 lane = 0; lane < width; ++lane) lanes += has_lane(mask, lane) ? 'X' : '.';
  return lanes;
}

}  // namespace lanewise
