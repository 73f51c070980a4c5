#include "runtime/cuda/queue.hpp"

#include <thread>
#include <utility>

namespace lanewise::cudart {
namespace {

// With more unordered work than this, some is put in order. That can hide a race, and makes none.
constexpr u32 kMostTimelines = 256;

thread_local bool runs_callbacks = false;

}  // namespace

bool Queue::is_in_callback() { return runs_callbacks; }

// Timelines belong to no stream. An operation continues any whose end it is ordered after, so
// clocks are as long as the work is wide, however many streams and graphs come and go.
Moment Queue::place_after(Clock& after) {
  u32 timeline = 0;
  while (timeline < timelines_ &&
         std::max(after[timeline], known_[timeline]) < submitted_[timeline])
    ++timeline;
  if (timeline == kMostTimelines) timeline = ++last_shared_ % kMostTimelines;
  timelines_ = std::max(timelines_, timeline + 1);
  after.join(Moment{timeline, submitted_[timeline]});
  return {timeline, submitted_[timeline] + 1};
}

Clock Queue::submit(Clock after, Operation operation) {
  const Moment at = place_after(after);
  submitted_.join(at);
  const bool is_ready = has_run(after);
  waiting_.push_back({{at, after}, std::move(operation)});
  if (is_ready) run_ready();
  after.join(at);
  return after;
}

void Queue::wait(const Clock& clock) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const Clock wanted = clock;  // Other threads go on while this one waits.
  changed_.wait(mutex_, [&] { return has_run(wanted) || is_stopped_; });
  known_.join(wanted);
  on_wait_(known_);
}

// What an operation waits for was submitted before it, so one pass is enough.
void Queue::run_ready() {
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    if (!has_run(next->slot.after)) {
      ++next;
      continue;
    }
    Pending pending = std::move(*next);
    next = waiting_.erase(next);
    if (pending.operation.is_callback) {
      callbacks_.push_back(std::move(pending));
      if (!std::exchange(has_thread_, true)) std::thread([this] { run_callbacks(); }).detach();
    } else {
      if (pending.operation.run) pending.operation.run(pending.slot);
      run_.join(pending.slot.at);
    }
  }
  changed_.notify_all();
}

void Queue::run_callbacks() {
  runs_callbacks = true;
  std::unique_lock held(mutex_);
  while (true) {
    changed_.wait(held, [&] { return !callbacks_.empty() && !is_stopped_; });
    const Pending callback = std::move(callbacks_.front());
    callbacks_.pop_front();
    wait(callback.slot.after);  // It may tell any thread that its stream has come so far.
    held.unlock();
    callback.operation.run(callback.slot);
    held.lock();
    run_.join(callback.slot.at);
    if (!is_stopped_) run_ready();
  }
}

}  // namespace lanewise::cudart
