#pragma once

#include "simulator/detectors/findings.hpp"

namespace lanewise::sim {

// Accesses outside a buffer or an array.
class BoundsCheck final : public Observer {
 public:
  explicit BoundsCheck(Findings& findings) : findings_(findings) {}

  void strayed(const StrayEvent& event) override;

 private:
  Findings& findings_;
};

}  // namespace lanewise::sim
