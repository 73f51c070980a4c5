#pragma once

#include <functional>

#include "runtime/order/history.hpp"
#include "runtime/order/host_watch.hpp"

namespace lanewise::runtime {

// The work that the host has not waited for, held against later work and against the host itself.
// All of the host's threads are one timeline, since what orders them is not seen. Any may call.
class Order {
 public:
  // For a race with the host, `on_race` runs in a signal handler on the thread that made the
  // access. It may allocate, and take a lock that this thread can take twice.
  explicit Order(std::function<void(const Race&)> on_race);

  // Whether a check could find anything. If not, its footprint need not be made.
  [[nodiscard]] bool has_work_outside(const Clock& clock) const;

  // Finds the races of work that has just run. It is ordered after the reads of `executed`, and
  // after the writes of `visible`.
  void check(const Work& work, const sim::Footprint& footprint, const Clock& executed,
             const Clock& visible, const History::IsOrdered& is_ordered = {});
  // Keeps it for later checks. A timeline's work is recorded in order.
  void record(Moment at, const Work& work, sim::Footprint footprint);

  // The host has waited for all of this, so it races with nothing that comes later.
  void finish(const Clock& clock);
  // For bytes that are freed.
  void forget(sim::Range range);

  // The program reaches the device's `range` at `host`. Whole pages within it are protected while
  // they hold bytes of unfinished work, so the simulator needs its own view: see SharedPages.
  void watch(sim::Range range, std::byte* host);
  void unwatch(std::byte* host);

  // For memory of which the simulator has no view of its own: nothing is protected in between.
  void suspend_watch(std::byte* host);
  void resume_watch(std::byte* host);

 private:
  std::function<void(const Race&)> on_race_;
  History history_;
  HostWatch watch_;
};

}  // namespace lanewise::runtime
