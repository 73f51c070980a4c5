#pragma once

#include "simulator/detectors/findings.hpp"

namespace lanewise::sim {

// Barriers, and CUDA's masks, that not all of their threads come to.
class BarrierCheck final : public Observer {
 public:
  explicit BarrierCheck(Findings& findings) : findings_(findings) {}

  void missed_lanes(const Step& step, Lanes missing) override;
  void missed_threads(std::span<const Step> steps) override;

 private:
  Findings& findings_;
};

}  // namespace lanewise::sim
