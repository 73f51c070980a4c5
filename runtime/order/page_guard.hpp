#pragma once

#include <map>
#include <set>

#include "simulator/memory/byte_set.hpp"

namespace lanewise::runtime {

// The protection of pages of the host, which can be lifted for a while.
class PageGuard {
 public:
  using Span = sim::ByteSet::Interval;  // of host addresses

  // These two take effect at `apply`. Each is about every page that the span touches.
  void guard(Span span, bool from_reads);
  void drop(Span span);
  void apply();

  // The pages stay open until each hold is released.
  void hold(Span span);
  void release(Span span);

  [[nodiscard]] bool empty() const { return pages_.empty(); }

  // Counts a fault at an address, and gives how many its page has had since it was guarded.
  u64 count_fault(u64 address);

 private:
  enum class Guard { none, from_writes, from_all };
  struct Page {
    Guard wanted = Guard::none;
    Guard applied = Guard::none;
    u64 faults = 0;
  };

  void apply(Span span);
  static void protect(Span span, Guard guard);

  std::map<u64, Page> pages_;  // by address
  std::multiset<Span> held_;
  Span changed_{~u64{0}, 0};
  u64 runs_ = 0;  // of pages that were guarded apart, or more
};

}  // namespace lanewise::runtime
