#pragma once

#include "simulator/session/core.hpp"
#include "simulator/session/known_bytes.hpp"

namespace lanewise::sim {

// One try at a launch, in one mode. What it wrote stays, unless it is undone.
class Attempt {
 public:
  // With a `sample`, only those blocks run, as far as its budget goes.
  Attempt(const LaunchRequest& request, const Grid& grid, const SimulatorOptions& options,
          Mode mode, std::span<const u64> sample);

  // Throws what a machine does, BlocksShareMemory and ScreenHasLost.
  Ending run();

  // These may follow an exception too.
  [[nodiscard]] std::vector<u32> new_suspects() const;
  Findings conclude(LaunchResult& result);
  void undo();

 private:
  Ending run_side_by_side();
  Ending run_sample(Core& core) const;
  [[nodiscard]] std::vector<Core*> cores() const;

  const LaunchRequest& request_;
  std::span<const u64> sample_;
  Journal journal_;
  Setting setting_;
  Ordering order_;
  std::optional<KnownBytes> known_;
  std::vector<std::unique_ptr<Core>> cores_;  // null for one that found no work left
};

// How many are worth waking for it.
std::size_t cores_for(const LaunchRequest& request);

}  // namespace lanewise::sim
