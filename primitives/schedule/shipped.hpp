#pragma once

// What primitives/cmake/Ship.cmake builds in, from tuning/ and primitives/spirv/.

#include <cstdint>
#include <span>
#include <string_view>

namespace lanewise::primitives {

// One param of an exercise, as `lanewise tune` chose it for `least` to `most` elements.
struct TunedParam {
  std::string_view card;
  std::string_view exercise;
  std::uint32_t least;
  std::uint32_t most;
  std::string_view name;
  std::uint32_t value;
};

struct Module {
  std::string_view name;
  std::span<const std::uint32_t> words;
};

std::span<const TunedParam> tuned_params();
std::span<const Module> modules();

}  // namespace lanewise::primitives
