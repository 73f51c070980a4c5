#pragma once

#include "simulator/detectors/findings.hpp"

namespace lanewise::sim {

// Barriers, and CUDA's masks, that not all of their threads come to, or not all alike.
class BarrierCheck final : public Observer {
 public:
  explicit BarrierCheck(Findings& findings) : findings_(findings) {}

  void block_started(const Block& block) override;
  void met(std::span<const Step> steps, Scope scope) override;
  void arrived(std::span<const Step> steps, bool fills) override;
  void missed_lanes(const Step& step, Lanes missing) override;
  void missed_threads(std::span<const Step> steps) override;

 private:
  // The first warp that has come to a barrier which is not yet full.
  struct Arrival {
    Actor actor;
    u64 count = 0;
  };

  void check_counts(std::span<const Step> steps, bool fills);
  void check_none_went_round(const Step& barrier);

  Findings& findings_;
  std::map<std::pair<const Block*, u32>, Arrival> arrivals_;  // by the barrier's number
};

}  // namespace lanewise::sim
