#pragma once

// What the tuned primitives share.

#include <functional>
#include <string>

#include "common/exercises/exercise.hpp"

namespace lanewise {

// `n`, which is 2^28 where that fits, and `distribution`.
std::vector<Param> primitive_params();

// Draws the words of an input of `n` elements, as the param `distribution` says.
class WordSource {
 public:
  WordSource(const std::string& distribution, std::size_t n);

  u32 operator()(Draw draw) const {
    switch (kind_) {
      case Kind::uniform: break;
      case Kind::all_equal: return 0x9e3779b9;
      case Kind::sorted: return static_cast<u32>((draw.index * step_) >> 32);
      case Kind::low_entropy: return low_entropy(draw);
    }
    return draw.word();
  }

 private:
  enum class Kind { uniform, all_equal, sorted, low_entropy };

  // Four random words ANDed, so each bit is set once in 16 times.
  static u32 low_entropy(Draw draw);

  Kind kind_;
  u64 step_;
};

// Sizes around a tile of `tile` elements, and each distribution.
std::vector<Settings> primitive_edges(i64 tile);

}  // namespace lanewise
