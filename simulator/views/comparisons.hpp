#pragma once

#include <map>

#include "common/backend/observations.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// What each comparison has met, for a search to steer by.
class ComparisonRecorder final : public Observer {
 public:
  [[nodiscard]] bool wants_steps() const override { return true; }
  void launch_started(const Grid& grid) override;
  void stepped(const Step& step) override;

  [[nodiscard]] std::vector<MetComparison> all() const;

 private:
  struct Site {
    MetComparison comparison;
    long double distance = 0;  // of its operands
  };

  std::vector<const Program*> programs_;  // in the order of their first launches
  u64 program_ = 0;
  std::map<u64, Site> sites_;
};

}  // namespace lanewise::sim
