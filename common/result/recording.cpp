#include "common/result/recording.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace lanewise {
namespace {

class LoopFolder {
 public:
  LoopFolder(std::uint64_t kept, LastRound last) : kept_(kept), last_(last) {}

  // `steps` are all in one round of each of `depth` loops.
  void add(std::span<TraceStep> steps, std::size_t depth) {
    while (!steps.empty()) {
      if (steps.front().rounds.size() <= depth) {
        keep(steps.front());
        steps = steps.subspan(1);
        continue;
      }
      const std::vector<std::span<TraceStep>> rounds = rounds_of_loop(steps, depth);
      add_loop(rounds, depth);
      for (const auto round : rounds) steps = steps.subspan(round.size());
    }
  }

  std::vector<TraceStep> folded;

 private:
  // A round with a lower number belongs to the next loop.
  static std::vector<std::span<TraceStep>> rounds_of_loop(std::span<TraceStep> steps,
                                                          std::size_t depth) {
    std::vector<std::span<TraceStep>> rounds;
    const auto round_of = [depth](const TraceStep& step) {
      return step.rounds.size() > depth ? step.rounds[depth] : 0;
    };
    for (std::uint64_t last = 0; !steps.empty() && round_of(steps.front()) > last;) {
      last = round_of(steps.front());
      const auto end = std::ranges::find_if(
          steps, [&](const TraceStep& step) { return round_of(step) != last; });
      rounds.emplace_back(steps.begin(), end);
      steps = {end, steps.end()};
    }
    return rounds;
  }

  void add_loop(std::span<const std::span<TraceStep>> rounds, std::size_t depth) {
    // The very last may be no more than the test that ends the loop.
    const std::size_t ending = last_ == LastRound::its_end ? 0 : rounds.back().size() == 1 ? 2 : 1;
    std::set<std::pair<std::string, std::uint32_t>> lines;
    for (std::size_t i = 0; i < rounds.size(); ++i) {
      const std::size_t known = lines.size();
      for (const TraceStep& step : rounds[i]) lines.emplace(step.file, step.line);
      if (rounds[i].front().rounds[depth] <= kept_ || lines.size() > known ||
          i + ending >= rounds.size()) {
        add(rounds[i], depth + 1);
        continue;
      }
      for (TraceStep& step : rounds[i]) {
        if (!step.shared.empty()) shared_ = std::exchange(step.shared, {});
      }
      if (i + 1 == rounds.size()) keep(rounds[i].back());
    }
  }

  void keep(TraceStep& step) {
    if (step.shared.empty()) step.shared = std::move(shared_);
    shared_.clear();
    folded.push_back(std::move(step));
  }

  std::uint64_t kept_;
  LastRound last_;
  std::vector<SharedArray> shared_;  // as the steps that were left out changed it
};

}  // namespace

void fold_loops(std::vector<TraceStep>& steps, std::uint64_t kept, LastRound last) {
  LoopFolder folder(kept, last);
  folder.add(steps, 0);
  steps = std::move(folder.folded);
}

}  // namespace lanewise
