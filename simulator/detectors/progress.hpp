#pragma once

#include "simulator/detectors/findings.hpp"

namespace lanewise::sim {

// Runs that cannot end, or that end in a failed assertion.
class ProgressCheck final : public Observer {
 public:
  explicit ProgressCheck(Findings& findings) : findings_(findings) {}

  void hung(const Step& step, bool others_wait_to_start) override;
  void trapped(const Step& step) override;

 private:
  Findings& findings_;
};

}  // namespace lanewise::sim
