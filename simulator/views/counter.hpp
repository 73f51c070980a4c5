#pragma once

#include <map>

#include "common/result/finding.hpp"
#include "common/result/recording.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// Counts for each source line what an NVIDIA GPU's memory would be asked to do.
class LineCounter final : public Observer {
 public:
  [[nodiscard]] bool wants_steps() const override { return true; }
  [[nodiscard]] bool wants_accesses() const override { return true; }
  void launch_started(const Grid& grid) override;
  void launch_undone() override;
  void stepped(const Step& step) override;
  void accessed(const AccessEvent& event) override;

  // In the order of the source.
  [[nodiscard]] std::vector<LineCounts> lines() const;

 private:
  struct Tally {
    LineCounts counts;
    u64 active_lanes = 0;
    u64 all_lanes = 0;
  };

  std::map<std::pair<std::string, u32>, Tally> tallies_;
  std::map<std::pair<std::string, u32>, Tally> before_launch_;
  std::vector<Tally*> by_pc_;
};

// Counts what each launch costs, and holds that to some limits.
class CostCounter final : public Observer {
 public:
  explicit CostCounter(const Costs& limits);

  [[nodiscard]] bool wants_accesses() const override { return true; }
  void launch_started(const Grid& grid) override;
  void launch_undone() override { launch_ = {}; }
  void block_ended(const Block& block, bool has_stopped) override;
  void accessed(const AccessEvent& event) override;
  void met(std::span<const Step> steps, Scope scope) override;

  // Each of any launch.
  [[nodiscard]] Costs most() const;
  [[nodiscard]] std::vector<Finding> excesses() const;
  // "the kernel is within its limits: reads 1 of 2, ..."
  [[nodiscard]] std::string within_limits() const;

 private:
  struct Count {
    u64 most = 0;
    std::optional<Finding> excess;  // with the place where it passed its limit
  };
  template <class T>
  using PerCost = std::array<T, kCostNames.size()>;

  void count_each_thread(Cost cost, const Step& step);
  void count_launch(Cost cost, const Step& step, u64 more);
  void reach(std::size_t cost, u64 count, const Actor& actor);
  [[nodiscard]] const Count& worst(std::size_t cost) const;

  PerCost<std::optional<u64>> limits_;
  PerCost<Count> launch_;
  PerCost<Count> earlier_;
  std::map<u64, std::vector<PerCost<u64>>> threads_;  // of the blocks that are running
  bool is_cuda_ = false;
};

}  // namespace lanewise::sim
