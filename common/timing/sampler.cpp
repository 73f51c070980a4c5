#include "common/timing/sampler.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kRoundMicroseconds = 4000;
constexpr double kRoundSamples = 16;
constexpr double kMaxBlock = 8;

// Returns the slowest source's time.
double warm_up(std::span<const SampleSource> sources, const StoppingRule& rule) {
  const auto start = Clock::now();
  while (true) {
    double slowest = 0;
    for (const auto& source : sources) slowest = std::max(slowest, source(1).at(0));
    if (Clock::now() - start >= rule.warm_up) return slowest;
  }
}

std::vector<double> take_block(const SampleSource& source, std::size_t size) {
  // The first sample pays for the switch of workload and of memory, and is dropped.
  std::vector<double> block = source(size + 1);
  block.erase(block.begin());
  // Whole nanoseconds make equal tick counts equal numbers, and a zero would have no ratio.
  for (double& sample : block) sample = std::max(1.0, std::round(sample * 1000)) / 1000;
  return block;
}

}  // namespace

std::chrono::duration<double> warm_up_after(std::chrono::duration<double> idle, bool has_cuda) {
  constexpr std::chrono::duration<double> kSecond{1};
  return has_cuda || idle < kSecond ? StoppingRule{}.warm_up : kSecond;
}

std::vector<Rounds> sample_in_turns(std::span<const SampleSource> sources, const StoppingRule& rule,
                                    const std::function<void()>& renew) {
  const double slowest = std::max(warm_up(sources, rule), 1.0);
  const double longest_block =
      std::clamp(kRoundSamples / static_cast<double>(sources.size()), 1.0, kMaxBlock);
  const auto block = static_cast<std::size_t>(std::clamp(
      kRoundMicroseconds / static_cast<double>(sources.size()) / slowest, 1.0, longest_block));
  const auto is_precise = [&](const Rounds& rounds) {
    const Interval median = median_interval(rounds);
    return (median.high - median.low) / 2 <= rule.precision * slowest;
  };

  std::vector<Rounds> taken(sources.size());
  const auto start = Clock::now();
  // Precision is looked at only as the rounds double: every look is a chance to stop on luck.
  std::size_t next_look = rule.min_rounds;
  for (std::size_t round = 1; round <= rule.max_rounds; ++round) {
    renew();
    for (std::size_t turn = 0; turn < sources.size(); ++turn) {
      const std::size_t who = (round + turn) % sources.size();  // No one always goes first.
      taken[who].push_back(take_block(sources[who], block));
    }
    if (round >= rule.min_rounds && Clock::now() - start >= rule.budget) break;
    if (round == next_look) {
      if (std::ranges::all_of(taken, is_precise)) break;
      next_look *= 2;
    }
  }
  return taken;
}

}  // namespace lanewise
