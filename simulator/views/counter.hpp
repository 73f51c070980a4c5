#pragma once

#include <map>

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

}  // namespace lanewise::sim
