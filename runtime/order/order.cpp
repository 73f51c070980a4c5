#include "runtime/order/order.hpp"

namespace lanewise::runtime {

Order::Order(std::function<void(const Race&)> on_race)
    : on_race_(std::move(on_race)),
      watch_(
          [this](sim::Range range, bool writes) { return history_.race_with_host(range, writes); },
          on_race_) {}

bool Order::has_work_outside(const Clock& clock) const {
  const auto held = HostWatch::lock();
  return history_.has_work_outside(clock);
}

void Order::check(const Work& work, const sim::Footprint& footprint, const Clock& executed,
                  const Clock& visible, const History::IsOrdered& is_ordered) {
  auto held = HostWatch::lock();
  const std::vector<Race> races = history_.races(work, footprint, executed, visible, is_ordered);
  held.unlock();
  for (const Race& race : races) on_race_(race);
}

void Order::record(Moment at, const Work& work, sim::Footprint footprint) {
  const auto held = HostWatch::lock();
  for (sim::Touched& touched : footprint) {
    const bool is_watched = watch_.guard(touched);
    history_.record(at, work, std::move(touched), is_watched);
  }
  watch_.apply();
}

void Order::finish(const Clock& clock) {
  const auto held = HostWatch::lock();
  if (!history_.finish(clock)) return;
  watch_.drop_all();
  history_.for_each_watched([&](const sim::Touched& touched) { watch_.guard(touched); });
  watch_.apply();
}

void Order::forget(sim::Range range) {
  const auto held = HostWatch::lock();
  history_.forget(range);
}

void Order::watch(sim::Range range, std::byte* host) {
  const auto held = HostWatch::lock();
  watch_.add(range, host);
}

void Order::unwatch(std::byte* host) {
  const auto held = HostWatch::lock();
  watch_.remove(host);
}

void Order::suspend_watch(std::byte* host) {
  const auto held = HostWatch::lock();
  watch_.suspend(host);
}

void Order::resume_watch(std::byte* host) {
  const auto held = HostWatch::lock();
  watch_.resume(host);
}

}  // namespace lanewise::runtime
