#include "simulator/session/launching.hpp"

#include "common/error.hpp"
#include "simulator/session/attempt.hpp"

namespace lanewise::sim {
namespace {

OverBudget in_words(const OutOfBudget& over) {
  if (!over.looper) return OverBudget(over.factor);
  const Actor& actor = *over.looper;
  return OverBudget(over.factor, fmt::format("{} of {} is still in the loop at {}",
                                             thread_of(actor), block_of(actor), line_of(actor)));
}

class Launching {
 public:
  Launching(const LaunchRequest& request, const Grid& grid, const SimulatorOptions& options)
      : request_(request), kernel_(*request.kernel), grid_(grid), options_(options) {
    const auto& sampling = request.sampling;
    if (sampling &&
        (sampling->is_needed || grid.blocks.volume() > sampling->most_blocks.value_or(kNoBudget)))
      take_sample();
    if (!request.observers.empty() || (sampling && sampling->follows_a_sample) ||
        cores_for(request) == 1)
      mode_ = Mode::one_by_one;
    if (may_read_stale(*kernel_.program, options.variation)) mode_ = Mode::in_full;
  }

  Findings run(LaunchResult& result) {
    for (;;) {
      mode_ = std::max(mode_, kernel_.mode);
      Attempt attempt(request_, grid_, options_, mode_, sample_);
      result = {};
      const bool stands = try_once(attempt, result);
      if (learn_suspects(attempt) || !stands) {
        attempt.undo();
        continue;
      }
      Findings findings = attempt.conclude(result);
      return findings.empty() ? before_sampling_ : findings;
    }
  }

 private:
  void take_sample() {
    constexpr u64 kLargestSample = 4096;
    const Sampling& sampling = request_.sampling.value();
    sample_ = sample_blocks(grid_.blocks,
                            std::min(sampling.most_blocks.value_or(kNoBudget), kLargestSample),
                            options_.variation.seed, sampling.first_block);
    mode_ = std::max(mode_, Mode::one_by_one);
  }

  bool try_once(Attempt& attempt, LaunchResult& result) {
    const auto give_up = [&](std::exception_ptr cause) {
      result.ending = Ending::given_up;
      result.cause = std::move(cause);
      // Side by side, it may not be the first thing that one core would have met.
      return std::exchange(mode_, std::max(mode_, Mode::one_by_one)) != Mode::side_by_side;
    };
    try {
      result.ending = attempt.run();
      return true;
    } catch (const ScreenHasLost&) {
      return false;
    } catch (const NeedsOrder&) {
      kernel_.mode = Mode::one_by_one;
    } catch (const BlocksShareMemory&) {
      kernel_.mode = Mode::in_full;
    } catch (const OutOfBudget& over) {
      const bool can_sample =
          request_.sampling && sample_.empty() && !over.looper && grid_.blocks.volume() > 1;
      if (!can_sample || mode_ == Mode::side_by_side)
        return give_up(std::make_exception_ptr(in_words(over)));
      if (!attempt.new_suspects().empty()) return false;
      LaunchResult ignored;
      before_sampling_ = attempt.conclude(ignored);
      take_sample();
    } catch (const Unsupported&) {
      return give_up(std::current_exception());
    }
    return false;
  }

  // Returns whether there are any new ones.
  bool learn_suspects(const Attempt& attempt) {
    constexpr int kMostLosses = 6;
    const std::vector<u32> found = attempt.new_suspects();
    if (found.empty()) return false;
    kernel_.suspects.resize(kernel_.access_steps.size());
    for (const u32 pc : found) kernel_.suspects[pc] = 1;
    if (++losses_ == kMostLosses) std::ranges::fill(kernel_.suspects, 1);
    return true;
  }

  const LaunchRequest& request_;
  const Kernel& kernel_;
  const Grid& grid_;
  const SimulatorOptions& options_;
  Mode mode_ = Mode::side_by_side;
  std::vector<u64> sample_;
  Findings before_sampling_;
  int losses_ = 0;
};

}  // namespace

Findings run_launch(const LaunchRequest& request, const Grid& grid, const SimulatorOptions& options,
                    LaunchResult& result) {
  return Launching(request, grid, options).run(result);
}

}  // namespace lanewise::sim
