#pragma once

#include <csignal>
#include <functional>
#include <mutex>

#include "runtime/order/page_guard.hpp"
#include "runtime/order/race.hpp"

namespace lanewise::runtime {

// Sees the host touch bytes of the device, by protecting their pages. An access is judged by its
// first byte. If that is a mere neighbour, the page is opened for that one instruction.
// It needs liblanewise_preload.so in the process, and without it protects nothing.
class HostWatch {
 public:
  // Called under the lock. What it gives is passed to `Report` after the lock is released, in a
  // signal handler on the thread that made the access, which may allocate.
  using Judge = std::function<std::optional<Race>(sim::Range range, bool writes)>;
  using Report = std::function<void(const Race&)>;

  HostWatch(Judge judge, Report report);
  HostWatch(const HostWatch&) = delete;
  HostWatch& operator=(const HostWatch&) = delete;
  ~HostWatch();

  // One lock serves all watches, and is held for each of the calls below.
  static std::unique_lock<std::recursive_mutex> lock();

  void add(sim::Range range, std::byte* host);
  void remove(std::byte* host);
  void suspend(std::byte* host);
  void resume(std::byte* host);

  // These two take effect at `apply`. `guard` says whether the host can reach any of the bytes.
  bool guard(const sim::Touched& touched);
  void drop_all() { pages_.drop({0, ~u64{0}}); }
  void apply() { pages_.apply(); }

 private:
  struct Region {
    sim::Range device;
    u64 host = 0;

    [[nodiscard]] PageGuard::Span span() const { return {host, host + device.size}; }
  };

  static bool is_connected();
  static HostWatch* of(u64 address);
  static bool claims_fault(u64 address, void* context);
  static bool claims_step(void* context);
  static void before_call(const void* bytes, std::size_t size);
  static void after_call(const void* bytes, std::size_t size, std::size_t used, bool writes);

  [[nodiscard]] const Region* region_at(u64 address) const;
  [[nodiscard]] std::optional<Race> judge(u64 address, u64 size, bool writes) const;

  Judge judge_;
  Report report_;
  std::map<u64, Region> regions_;      // by the host's address
  std::map<sim::Address, u64> hosts_;  // by the device's
  PageGuard pages_;
  u64 steps_ = 0;
};

}  // namespace lanewise::runtime
