#include "runtime/cuda/device.hpp"

#include "runtime/cuda/this_call.hpp"

namespace lanewise::cudart {
namespace {

constexpr u64 kMostUnprintedBytes = 8 << 20;

}  // namespace

Device::Device(runtime::Simulation& of_process, Modules& registered, std::recursive_mutex& mutex)
    : simulation(of_process),
      modules(registered),
      order([this](const runtime::Race& race) { report_race(race); }),
      allocations(simulation, order),
      queue(mutex,
            [this](const Clock& known) {
              order.finish(known);
              print_finished(known);
            }),
      streams(queue),
      mutex_(mutex) {}

Operation Device::operation(std::function<void(const Slot&)> run) {
  return {[this, work = std::move(run), call = this_call().name](const Slot& slot) {
    if (failure_ != Status::success) return;
    try {
      const Allocations::Access access(allocations);
      work(slot);
    } catch (const Refused& refused) {
      // Its memory was there at the call, and is gone by its turn.
      simulation.report(Finding{.kind = FindingKind::out_of_bounds,
                                .message = fmt::format("when {} runs, {}", call, refused.what())});
      fail(Status::illegal_address);
    } catch (const std::exception& error) {
      simulation.not_covered(fmt::format("{} could not be simulated: {}", call, error.what()));
      fail(Status::not_supported);
    }
  }};
}

void Device::account(const Slot& slot, const runtime::Work& work, sim::Footprint footprint) {
  order.check(work, footprint, slot.after, slot.after);
  order.record(slot.at, work, std::move(footprint));
}

void Device::report_race(const runtime::Race& race) {
  const std::lock_guard held(mutex_);
  const sim::Allocation* allocation = memory().near(race.address);
  if (allocation == nullptr) return;
  simulation.report(runtime::describe(
      race, allocation->name, {allocation->address, allocation->size},
      race.is_with_host ? "no cudaDeviceSynchronize or cudaStreamSynchronize before it"
                        : "no cudaStreamWaitEvent or synchronization between them"));
}

void Device::wait(const Clock& clock) {
  queue.wait(clock);
  is_failure_known_ = failure_ != Status::success;
  require_working();
}

void Device::synchronize() {
  streams.require_no_capture();
  wait(queue.everything());
}

void Device::fail(Status status) {
  if (failure_ == Status::success) failure_ = status;
}

void Device::require_working() const {
  if (is_failure_known_) throw DeviceFailed(failure_);
}

void Device::reset() {
  queue.wait(queue.everything());
  ready_graphs.clear();
  graphs.clear();
  streams.reset();
  textures.views.clear();
  textures.objects.clear();
  textures.arrays.clear();
  simulation.session().heap().clear();
  allocations.free_all();
  modules.unload_all();
  preferences = {};
  failure_ = Status::success;
  is_failure_known_ = false;
}

void Device::print(Moment at, std::string text) {
  unprinted_bytes_ += text.size();
  unprinted_.emplace_back(at, std::move(text));
  if (unprinted_bytes_ > kMostUnprintedBytes) print_finished(queue.everything());
}

void Device::print_finished(const Clock& known) {
  std::erase_if(unprinted_, [&](const auto& printed) {
    const auto& [at, text] = printed;
    if (!known.is_after(at)) return false;
    std::fwrite(text.data(), 1, text.size(), stdout);
    unprinted_bytes_ -= text.size();
    return true;
  });
}

void Device::at_exit() {
  const std::lock_guard held(mutex_);
  queue.stop();
  if (unprinted_.empty()) return;
  simulation.note(remark(
      "A kernel's printf never appeared, since the program ended without waiting for the launch. "
      "Call cudaDeviceSynchronize."));
}

}  // namespace lanewise::cudart
