#pragma once

// The one way to run on every core. Its threads last as long as the process, so a shared library
// that holds it must not be unloaded. Unlike those of TBB and OpenMP, they start anew after a fork.

#include <cstddef>
#include <functional>

namespace lanewise {

// The grain of work that only moves or compares memory.
constexpr std::size_t kBytesPerThread = std::size_t{4} << 20;

// How many this process may use.
std::size_t core_count();

// Calls `work(i)` for each i in [0, count), starting them in order, on this thread and on those
// that are idle. There may be none, so a call must never wait for a later one. Calls may nest.
// If any throw, no more are started, and the exception of the lowest i is thrown again.
void run_on_all_cores(std::size_t count, const std::function<void(std::size_t)>& work);

// Calls `work(begin, end)` on disjoint ranges that cover [0, count), on as many threads as can be
// given `grain` items each.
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
