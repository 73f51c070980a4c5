#include "runtime/order/host_watch.hpp"

#include <dlfcn.h>
#include <ucontext.h>

#include <bit>

#include "runtime/order/shared_pages.hpp"
#include "runtime/order/watcher.hpp"

namespace lanewise::runtime {
namespace {

// A step costs microseconds. A page that has had its share stays open until more work touches it,
// and the share falls once the program has shown that it keeps working beside the device.
constexpr u64 kStepsForPage = 8192;
constexpr u64 kStepsAtFullShare = 50'000;
constexpr u64 kLaterStepsForPage = 16;

// Never destroyed, since the program's own destructors may still touch its memory.
std::vector<HostWatch*>& live_watches() {
  static auto* const watches = new std::vector<HostWatch*>;
  return *watches;
}

// The addresses whose pages are open for the instruction that this thread is stepping over.
struct Stepped {
  std::array<u64, 32> addresses;  // A gather has 16 lanes, and each may straddle two pages.
  std::size_t count;
};
thread_local Stepped stepped;

#ifdef __x86_64__
constexpr bool kCanStep = true;

bool is_write(void* context) {
  constexpr greg_t kWriteFault = 2;
  return (static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & kWriteFault) != 0;
}

// A `lock` prefix, or an `xchg`, which needs none.
bool is_atomic(void* context) {
  const auto* code =
      std::bit_cast<const u8*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
  while (*code == 0x66 || (*code & 0xf0) == 0x40) ++code;  // prefixes for the operands' size
  return *code == 0xf0 || *code == 0x86 || *code == 0x87;
}

void set_stepping(void* context, bool is_on) {
  constexpr greg_t kTrapFlag = 0x100;
  greg_t& flags = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
  flags = is_on ? flags | kTrapFlag : flags & ~kTrapFlag;
}
#else
// Elsewhere only a page's first access is judged, and as a read.
constexpr bool kCanStep = false;
bool is_write(void* /*context*/) { return false; }
bool is_atomic(void* /*context*/) { return false; }
void set_stepping(void* /*context*/, bool /*is_on*/) {}
#endif

}  // namespace

HostWatch::HostWatch(Judge judge, Report report)
    : judge_(std::move(judge)), report_(std::move(report)) {
  const auto held = lock();
  live_watches().push_back(this);
}

HostWatch::~HostWatch() {
  const auto held = lock();
  drop_all();
  apply();
  std::erase(live_watches(), this);
}

std::unique_lock<std::recursive_mutex> HostWatch::lock() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

bool HostWatch::is_connected() {
  static constexpr preload::Watcher kWatcher{
      .claims_signal =
          [](int signal, siginfo_t* info, void* context) {
            if (signal == SIGTRAP) return claims_step(context);
            return info->si_code == SEGV_ACCERR &&
                   claims_fault(std::bit_cast<u64>(info->si_addr), context);
          },
      .before_call = before_call,
      .after_call = after_call};
  static const bool is_preloaded = [] {
    auto* add = reinterpret_cast<preload::AddWatcher*>(dlsym(RTLD_DEFAULT, preload::kAddWatcher));
    if (add != nullptr) add(&kWatcher);
    return add != nullptr;
  }();
  return is_preloaded;
}

void HostWatch::add(sim::Range range, std::byte* host) {
  const u64 start = std::bit_cast<u64>(host);
  if (!is_connected()) return;
  regions_[start] = {range, start};
  hosts_[range.address] = start;
}

void HostWatch::remove(std::byte* host) {
  const auto region = regions_.extract(std::bit_cast<u64>(host));
  if (!region) return;
  hosts_.erase(region.mapped().device.address);
  pages_.drop(region.mapped().span());
  pages_.apply();
}

void HostWatch::suspend(std::byte* host) {
  if (const Region* region = region_at(std::bit_cast<u64>(host))) pages_.hold(region->span());
}

void HostWatch::resume(std::byte* host) {
  if (const Region* region = region_at(std::bit_cast<u64>(host))) pages_.release(region->span());
}

bool HostWatch::guard(const sim::Touched& touched) {
  if (regions_.empty()) return false;
  bool is_reached = false;
  PageGuard::Span last;  // Many short intervals lie on one page.
  for (const auto& [begin, end] : touched.bytes.intervals()) {
    auto at = hosts_.upper_bound(begin);
    if (at != hosts_.begin()) --at;
    for (; at != hosts_.end() && at->first < end; ++at) {
      const auto& [device, host] = regions_.at(at->second);
      // A page that the region shares with other memory may hold a stack, or malloc's own records.
      const u64 first = (host + page_bytes() - 1) / page_bytes() * page_bytes();
      const u64 limit = (host + device.size) / page_bytes() * page_bytes();
      const u64 from = std::max(first, host + (std::max(begin, device.address) - device.address));
      const u64 to = std::min(limit, host + (end - device.address));
      if (from >= to || (from >= last.first && to <= last.second)) continue;
      pages_.guard({from, to}, touched.writes);
      last = {from, (to + page_bytes() - 1) / page_bytes() * page_bytes()};
      is_reached = true;
    }
  }
  return is_reached;
}

const HostWatch::Region* HostWatch::region_at(u64 address) const {
  auto after = regions_.upper_bound(address);
  if (after == regions_.begin()) return nullptr;
  const Region& region = (--after)->second;
  return address < region.span().second ? &region : nullptr;
}

HostWatch* HostWatch::of(u64 address) {
  for (HostWatch* watch : live_watches())
    if (watch->region_at(address) != nullptr) return watch;
  return nullptr;
}

std::optional<Race> HostWatch::judge(u64 address, u64 size, bool writes) const {
  if (pages_.empty() || size == 0) return std::nullopt;
  const Region& region = *region_at(address);
  return judge_({region.device.address + (address - region.host),
                 std::min(size, region.span().second - address)},
                writes);
}

bool HostWatch::claims_fault(u64 address, void* context) {
  auto held = lock();
  HostWatch* watch = of(address);
  if (watch == nullptr) return false;
  const PageGuard::Span byte{address, address + 1};
  const u64 faults = watch->pages_.count_fault(address);
  if (faults == 0) {
    // Another thread has just opened the page, unless the program itself has protected it.
    thread_local std::pair<u64, u64> last;
    last = {address, last.first == address ? last.second + 1 : 0};
    return last.second < kStepsForPage;
  }
  std::optional<Race> race = watch->judge(address, 1, is_write(context));
  if (race && race->earlier.is_atomic && is_atomic(context)) race.reset();
  const u64 share = watch->steps_ < kStepsAtFullShare ? kStepsForPage : kLaterStepsForPage;
  if (kCanStep && !race && faults <= share && stepped.count < stepped.addresses.size()) {
    ++watch->steps_;
    stepped.addresses[stepped.count++] = address;
    watch->pages_.hold(byte);
    set_stepping(context, true);
    return true;
  }
  watch->pages_.drop(byte);
  watch->pages_.apply();
  held.unlock();
  if (race) watch->report_(*race);
  return true;
}

bool HostWatch::claims_step(void* context) {
  if (stepped.count == 0) return false;
  const auto held = lock();
  for (const u64 address : std::span(stepped.addresses).first(std::exchange(stepped.count, 0)))
    for (HostWatch* watch : live_watches()) watch->pages_.release({address, address + 1});
  set_stepping(context, false);
  return true;
}

void HostWatch::before_call(const void* bytes, std::size_t size) {
  const auto held = lock();
  const u64 address = std::bit_cast<u64>(bytes);
  if (HostWatch* watch = of(address)) watch->pages_.hold({address, address + size});
}

void HostWatch::after_call(const void* bytes, std::size_t size, std::size_t used, bool writes) {
  auto held = lock();
  const u64 address = std::bit_cast<u64>(bytes);
  HostWatch* watch = of(address);
  if (watch == nullptr) return;
  watch->pages_.release({address, address + size});
  const std::optional<Race> race = watch->judge(address, used, writes);
  held.unlock();
  if (race) watch->report_(*race);
}

}  // namespace lanewise::runtime
