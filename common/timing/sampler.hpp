#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "common/timing/statistics.hpp"

namespace lanewise {

// Takes that many samples of one workload, in microseconds.
using SampleSource = std::function<std::vector<double>(std::size_t)>;

// Sampling ends when every median is known to `precision`, or `budget` is spent, but never before
// `min_rounds`.
struct StoppingRule {
  double precision = 0.002;  // half the 95% interval, over the slowest workload's time
  std::chrono::duration<double> budget{0.2};
  std::chrono::duration<double> warm_up{0.02};  // lets an idle GPU raise its clocks
  std::size_t min_rounds = 12;
  std::size_t max_rounds = 48;
};

// A CUDA context keeps a GPU's clocks up. Without one they fall while it is idle, to a sixth on an
// H200, and take half a second of work to rise again.
std::chrono::duration<double> warm_up_after(std::chrono::duration<double> idle, bool has_cuda);

// Takes a short block from each source in turn, round after round, so that drift hits all alike.
// `renew` comes before each round, and draws again whatever would stay fixed in one run but differ
// in the next. The intervals then cover that too.
std::vector<Rounds> sample_in_turns(
    std::span<const SampleSource> sources, const StoppingRule& rule,
    const std::function<void()>& renew = [] {});

}  // namespace lanewise
