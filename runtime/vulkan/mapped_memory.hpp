#pragma once

#include <map>

#include "runtime/order/shared_pages.hpp"
#include "runtime/report/simulation.hpp"

namespace lanewise::runtime::icd {

// The allocations that the host can map, and which of their bytes are set. The host's stores are
// not seen, so a new one is filled with a mark, and what still holds it at a submission is unset.
class MappedMemory {
 public:
  explicit MappedMemory(Simulation& simulation) : simulation_(simulation) {}

  // Returns its address.
  sim::Address allocate(std::string name, u64 size);
  void free(sim::Address address);
  [[nodiscard]] const SharedPages& pages(sim::Address address) const {
    return *allocations_.at(address).pages;
  }

  [[nodiscard]] bool overlaps(sim::ByteSet::Interval bytes) const;

  // Around the device's work.
  void take_host_writes();
  void take_device_writes();

  // The host has waited for these writes. A value among them that was made from unset memory has
  // reached it, and from now on it may overwrite any of them.
  void hand_over(const sim::ByteSet& written);

 private:
  struct Allocation {
    std::unique_ptr<SharedPages> pages;
    u64 size = 0;
  };
  struct Marked {
    std::vector<sim::Range> ranges;
    u32 submissions = 0;
  };

  [[nodiscard]] std::vector<sim::Range> still_marked(sim::Address allocation,
                                                     std::span<const sim::Range> ranges) const;

  Simulation& simulation_;
  std::map<sim::Address, Allocation> allocations_;
  std::map<sim::Address, Marked> marked_;
};

}  // namespace lanewise::runtime::icd
