#pragma once

#include "simulator/detectors/findings.hpp"

namespace lanewise::sim {

// The rules of PTX and SPIR-V that a program states for itself, with Op::require and its kin.
class RuleCheck final : public Observer {
 public:
  explicit RuleCheck(Findings& findings) : findings_(findings) {}

  void broke_rule(const Step& step, Lanes at_fault) override;
  void misused(const Step& step, const Rule& rule) override;

 private:
  Findings& findings_;
};

}  // namespace lanewise::sim
