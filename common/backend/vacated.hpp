#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "common/error.hpp"

namespace lanewise {

// The allocations that a buffer has left. None is freed while it lives: an allocator would hand it
// straight back, and NVIDIA's driver wipes freed memory in the background, which slows a sample.
template <class Allocation>
class Vacated {
 public:
  // Replaces `current`, of `bytes`, by what `copy` returns. A buffer stays if there is no room, or
  // if it is so large that it already lies all over the memory.
  template <class Copy>
  void move(Allocation& current, std::size_t bytes, const Copy& copy) {
    constexpr std::size_t kLargest = std::size_t{24} << 20;
    if (bytes > kLargest || is_full_) return;
    try {
      kept_.push_back(std::exchange(current, copy()));
    } catch (const OutOfMemory&) {
      is_full_ = true;
    }
  }

 private:
  std::vector<Allocation> kept_;
  bool is_full_ = false;
};

}  // namespace lanewise
