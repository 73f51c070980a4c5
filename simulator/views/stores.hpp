#pragma once

#include "simulator/machine/events.hpp"
#include "simulator/memory/byte_set.hpp"

namespace lanewise::sim {

// The addresses of allocations that a launch stored to or updated.
class StoreRecorder final : public Observer {
 public:
  [[nodiscard]] bool wants_accesses() const override { return true; }
  void accessed(const AccessEvent& event) override {
    if (event.how.op == Op::load || !event.memory.is_allocation()) return;
    const Address start = (*event.step.grid.memory)[event.memory.number].address;
    event.for_each_extent(start + event.memory.begin + event.places.lowest,
                          [&](u64 begin, u64 end) { addresses_.add(begin, end); });
  }

  [[nodiscard]] const ByteSet& addresses() const { return addresses_; }

 private:
  ByteSet addresses_;
};

}  // namespace lanewise::sim
