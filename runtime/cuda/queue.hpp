#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>

#include "runtime/order/clock.hpp"

namespace lanewise::cudart {

using runtime::Clock;
using runtime::Moment;

// Where an operation stands in the order.
struct Slot {
  Moment at;
  Clock after;
};

struct Operation {
  std::function<void(const Slot&)> run;  // may be empty
  bool is_callback = false;              // It is the program's code, and runs with no lock held.
};

// Runs each operation as soon as all that it is ordered after have run. That is at once, unless
// one of those is a callback: they have a thread of their own, since they may wait for the program.
// The caller holds the mutex, once.
class Queue {
 public:
  // `on_wait` hears of the work that the host has come to know as finished.
  Queue(std::recursive_mutex& mutex, std::function<void(const Clock&)> on_wait)
      : mutex_(mutex), on_wait_(std::move(on_wait)) {}

  // Gives `after`, and the operation too.
  Clock submit(Clock after, Operation operation);

  [[nodiscard]] const Clock& everything() const { return submitted_; }
  [[nodiscard]] bool has_run(const Clock& clock) const { return run_.is_after(clock); }
  void wait(const Clock& clock);

  // As the process ends, no further callback starts, nor the work behind one.
  void stop() { is_stopped_ = true; }

  static bool is_in_callback();

 private:
  struct Pending {
    Slot slot;
    Operation operation;
  };

  Moment place_after(Clock& after);
  void run_ready();
  void run_callbacks();

  std::recursive_mutex& mutex_;
  std::function<void(const Clock&)> on_wait_;
  std::condition_variable_any changed_;
  u32 timelines_ = 0;
  u32 last_shared_ = 0;
  Clock submitted_;
  Clock run_;
  Clock known_;  // to the host
  std::list<Pending> waiting_;
  std::deque<Pending> callbacks_;  // that can start
  bool has_thread_ = false;
  bool is_stopped_ = false;
};

}  // namespace lanewise::cudart
