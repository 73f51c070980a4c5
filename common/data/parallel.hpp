#pragma once

#include <cstddef>
#include <functional>

namespace lanewise {

// The grain of work that only moves or compares memory.
constexpr std::size_t kBytesPerThread = std::size_t{4} << 20;

// Calls `work(begin, end)` on disjoint ranges that cover [0, count), on as many threads as can be
// given `grain` items each. `work` must not throw.
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& work);

// Calls `work(i)` for each i in [0, count), where one call costs a few instructions.
template <class Work>
void parallel_for(std::size_t count, const Work& work) {
  parallel_ranges(count, std::size_t{1} << 18, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) work(i);
  });
}

}  // namespace lanewise
