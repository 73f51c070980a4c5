#pragma once

#include <unordered_set>

#include "common/error.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// A page of a buffer costs time and memory once it is touched, which counted work does not show.
// This ends a run that touches too many.
class TouchLimit final : public Observer {
 public:
  explicit TouchLimit(u64 most_bytes) : most_bytes_(most_bytes) {}

  [[nodiscard]] bool wants_accesses() const override { return true; }
  void accessed(const AccessEvent& event) override {
    if (!event.memory.is_allocation()) return;
    event.for_each_extent(event.lowest_location(), [&](u64 begin, u64 /*end*/) {
      pages_.insert(begin / Storage::kPageBytes);
    });
    if (bytes() > most_bytes_) throw OverBudget(2);
  }

  [[nodiscard]] u64 bytes() const { return pages_.size() * Storage::kPageBytes; }

 private:
  u64 most_bytes_;
  std::unordered_set<u64> pages_;
};

}  // namespace lanewise::sim
