#pragma once

#include <map>

#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// After a launch of which some blocks never ran, or stopped, the bytes that are still known: those
// that a block which finished has stored, and that no atomic has updated.
class KnownBytes final : public Observer {
 public:
  [[nodiscard]] bool wants_accesses() const override { return true; }
  void accessed(const AccessEvent& event) override;
  void block_ended(const Block& block, bool has_stopped) override;

  // Makes the rest of those allocations unknown.
  void forget_the_rest(std::span<const Address> allocations, const AddressSpace& memory);

 private:
  std::map<u32, ByteSet> stored_;  // by seat
  ByteSet known_;
  ByteSet spoiled_;
};

}  // namespace lanewise::sim
