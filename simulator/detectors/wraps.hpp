#pragma once

#include <unordered_map>

#include "simulator/detectors/findings.hpp"

namespace lanewise::sim {

// An unsigned index that wraps at 32 bits stays within a buffer that is large enough to need more,
// so no bound shows it. This follows the exact values of sums and products. It is a finding if one
// has wrapped on its way to an address, and would have led further into the same buffer. A mask or
// a remainder ends that way, so a hash is none.
class WrapCheck final : public Observer {
 public:
  explicit WrapCheck(Findings& findings) : findings_(findings) {}

  [[nodiscard]] bool wants_steps() const override { return true; }
  [[nodiscard]] bool wants_accesses() const override { return true; }
  void block_started(const Block& block) override;
  void stepped(const Step& step) override;
  void accessed(const AccessEvent& event) override;

 private:
  struct Exact {
    i64 value = 0;
    u32 wrapped_at = kNone;  // the pc
  };
  // For the lanes of a register whose bits do not tell their exact value.
  struct Row {
    Lanes lanes;
    PerLane<Exact> exact;
  };

  [[nodiscard]] const Row* row_of(const Step& step, Register value) const;
  [[nodiscard]] std::optional<Exact> exact_of(const Step& step, Register value, u32 lane) const;
  [[nodiscard]] std::optional<Exact> result_of(const Step& step, u32 lane) const;
  void note_lost_bytes(const Step& step);

  Findings& findings_;
  std::vector<std::unordered_map<u64, Row>> rows_;  // by seat, and by subgroup and row
  Row lost_;                                        // bytes, of the access that is being made
};

}  // namespace lanewise::sim
