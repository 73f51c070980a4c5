#include "common/data/parallel.hpp"

#include <algorithm>
#include <thread>
#include <vector>

namespace lanewise {

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& work) {
  static const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  const std::size_t parts = std::clamp<std::size_t>(count / grain, 1, cores);
  std::vector<std::jthread> threads;
  for (std::size_t part = 1; part < parts; ++part) {
    threads.emplace_back(std::cref(work), count * part / parts, count * (part + 1) / parts);
  }
  work(0, count / parts);
}

}  // namespace lanewise
