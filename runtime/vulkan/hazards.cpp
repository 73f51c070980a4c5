#include "runtime/vulkan/hazards.hpp"

namespace lanewise::runtime::icd {
namespace {

// Each command is held against all that are kept. Few last long, since later ones supersede them.
constexpr std::size_t kMostAccesses = 4096;

// What the host did, as the tag of its side of a race.
enum HostDeed : u64 { kDidNotWait, kReadWithoutBarrier, kNothingWrong };

// The first byte of both that lies outside `safe`.
std::optional<sim::Address> first_unsafe(const sim::ByteSet& earlier, const sim::ByteSet& later,
                                         Interval both, std::span<const Interval> safe) {
  if (std::ranges::any_of(safe, [&](Interval bytes) { return covers(bytes, both); })) return {};
  if (safe.empty()) return earlier.first_shared_with(later);
  sim::ByteSet left_out;
  for (const Interval& bytes : safe) {
    const Interval part = common_part(bytes, both);
    if (!is_empty(part)) left_out.add(part.first, part.second);
  }
  sim::ByteSet rest = earlier;
  rest -= left_out;
  return rest.first_shared_with(later);
}

}  // namespace

Hazards::Hazards(Simulation& simulation, MappedMemory& mapped)
    : simulation_(simulation),
      mapped_(mapped),
      watch_([this](sim::Range range, bool writes) { return judge_host(range, writes); },
             [this](const Race& race) {
               if (race.later.work.tag == kDidNotWait)
                 report(race, "no wait for a fence or a semaphore between them");
               if (race.later.work.tag == kReadWithoutBarrier)
                 report(race, "no barrier to HOST and HOST_READ between them");
             }) {}

void Hazards::report(const Race& race, std::string_view missing) const {
  const auto held = HostWatch::lock();
  const sim::Allocation* allocation = simulation_.session().memory().near(race.address);
  if (allocation == nullptr) return;
  simulation_.report(
      describe(race, allocation->name, {allocation->address, allocation->size}, missing));
}

bool Hazards::check(const Access& earlier, const Access& later, const Barrier* within) {
  const u32 queue = later.dependencies.at().timeline;
  std::optional<Dependencies> up_to_it;
  if (within != nullptr)
    up_to_it.emplace(earlier.dependencies)
        .pass(queue, std::array{Barrier{within->source, kTransition}});
  const Dependencies& order = up_to_it ? *up_to_it : earlier.dependencies;
  const Scope use = later.dependencies.use();
  const bool is_ordered = order.precedes(queue, use.stages);
  if (is_ordered && !earlier.touched.writes) return false;

  std::vector<Interval> safe;
  const bool only_writes = later.touched.writes && !later.touched.is_atomic;
  if (is_ordered) safe = only_writes ? order.available() : order.visible_to(use);
  const auto address = first_unsafe(earlier.touched.bytes, later.touched.bytes,
                                    common_part(order.hull(), later.dependencies.hull()), safe);
  if (!address) return false;

  std::string missing = "no semaphore between their queues";
  if (order.precedes(queue, ~Stages{0})) {
    missing = fmt::format("no barrier from {} to {} that covers that byte", masks_for(order.use()),
                          masks_for(use));
  } else if (queue == order.at().timeline) {
    missing = "no pipeline barrier between them";
  }
  report({earlier.party(), order.at(), later.party(), false, *address}, missing);
  return true;
}

// Whatever races with the earlier access at these bytes from now on also races with the later.
void Hazards::supersede(const Access& later) {
  const Dependencies& order = later.dependencies;
  accesses_.remove_if([&](Access& earlier) {
    if (is_empty(common_part(earlier.dependencies.hull(), order.hull()))) return false;
    const bool is_alike = earlier.touched.writes == later.touched.writes &&
                          earlier.touched.is_atomic == later.touched.is_atomic &&
                          earlier.dependencies.at().timeline == order.at().timeline &&
                          earlier.dependencies.use().stages == order.use().stages;
    earlier.was_read = earlier.was_read || !later.touched.writes;
    if (is_alike || (later.touched.writes && !later.touched.is_atomic))
      earlier.touched.bytes -= later.touched.bytes;
    return earlier.touched.bytes.empty();
  });
}

Moment Hazards::add(u32 queue, const Work& work, std::vector<Use> uses, const Barrier* within) {
  const auto held = HostWatch::lock();
  const Moment at{queue, ++commands_};
  std::list<Access> added;
  std::set<std::pair<u64, std::string>> raced;  // Two commands are told of once for a variable.
  for (Use& use : uses) {
    const std::vector<Interval> intervals = use.touched.bytes.intervals();
    if (intervals.empty()) continue;
    const Interval hull{intervals.front().first, intervals.back().second};
    const Access& later = added.emplace_back(
        Access{work, std::move(use.touched), {at, use.scope, hull}, {}, mapped_.overlaps(hull)});
    for (const Access& earlier : accesses_) {
      if (is_empty(common_part(earlier.dependencies.hull(), hull)) ||
          earlier.state != State::unfinished || !(earlier.touched.writes || later.touched.writes) ||
          (earlier.touched.is_atomic && later.touched.is_atomic)) {
        continue;
      }
      const std::pair pair(earlier.dependencies.at().number, later.touched.variable);
      if (!raced.contains(pair) && check(earlier, later, within)) raced.insert(pair);
    }
  }
  for (Access& later : added) {
    if (within != nullptr)
      later.dependencies.pass(queue, std::array{Barrier{kTransition, within->target}});
    supersede(later);
    if (later.is_mapped) watch_.guard(later.touched);
  }
  accesses_.splice(accesses_.end(), added);
  for (; accesses_.size() > kMostAccesses; accesses_.pop_front()) {
    const Access& oldest = accesses_.front();
    if (oldest.is_mapped && oldest.touched.writes) mapped_.hand_over(oldest.touched.bytes);
  }
  return at;
}

void Hazards::pass(u32 queue, std::span<const Barrier> barriers, const Clock* before) {
  const auto held = HostWatch::lock();
  for (Access& access : accesses_) {
    if (before == nullptr || before->is_after(access.dependencies.at()))
      access.dependencies.pass(queue, barriers);
  }
}

void Hazards::pass_wait(u32 queue, const Signal& signal, Stages waiting) {
  const auto held = HostWatch::lock();
  for (Access& access : accesses_) access.dependencies.pass_wait(queue, signal, waiting);
}

// A wait does not make the device's writes visible to the host, though on real devices they are.
bool Hazards::retire(Access& access) {
  if (!access.is_mapped || !access.touched.writes) return false;
  if (access.state == State::unfinished) mapped_.hand_over(access.touched.bytes);
  const Dependencies& order = access.dependencies;
  if (access.state == State::overwritten_by_host ||
      !first_unsafe(access.touched.bytes, access.touched.bytes, order.hull(),
                    order.visible_to(kHostRead))) {
    return false;
  }
  access.state = State::hidden_from_host;
  access.dependencies.make_available();
  if (simulation_.settings().is_strict()) return true;
  if (access.was_read || std::exchange(has_noted_host_read_, true)) return false;
  simulation_.note(
      {NoteKind::host_read,
       fmt::format("{} writes mapped memory, and no barrier to HOST and HOST_READ comes "
                   "before the host's wait",
                   access.work.name)});
  return false;
}

void Hazards::finish(const Clock& clock) {
  const auto held = HostWatch::lock();
  finished_.join(clock);
  const std::size_t ended = accesses_.remove_if(
      [&](Access& access) { return clock.is_after(access.dependencies.at()) && !retire(access); });
  if (ended == 0) return;
  watch_.drop_all();
  for (const Access& access : accesses_) {
    if (access.is_mapped) watch_.guard(access.touched);
  }
  watch_.apply();
}

std::optional<Race> Hazards::judge_host(sim::Range range, bool writes) {
  const Interval bytes{range.address, range.address + range.size};
  std::optional<Race> harmless;
  for (Access& access : accesses_) {
    const Interval both = common_part(access.dependencies.hull(), bytes);
    if (is_empty(both) || !(writes || access.touched.writes)) continue;
    const auto address = access.touched.bytes.first_within(both.first, both.second);
    if (!address) continue;
    if (writes && access.state != State::unfinished) access.state = State::overwritten_by_host;
    const HostDeed deed = access.state == State::unfinished         ? kDidNotWait
                          : access.state == State::hidden_from_host ? kReadWithoutBarrier
                                                                    : kNothingWrong;
    Race race{access.party(),
              access.dependencies.at(),
              {{.name = "the host", .tag = deed}, writes},
              deed == kDidNotWait,
              *address};
    if (deed != kNothingWrong) return race;
    harmless = race;  // which opens the page
  }
  return harmless;
}

void Hazards::watch(sim::Range range, std::byte* host) {
  const auto held = HostWatch::lock();
  watch_.add(range, host);
}

void Hazards::forget(sim::Range range, std::byte* host) {
  const auto held = HostWatch::lock();
  if (auto race = judge_host(range, true); race && race->later.work.tag == kDidNotWait) {
    race->later.work.name = "vkFreeMemory";
    report(*race, "no wait for a fence or a semaphore between them");
  }
  const Interval bytes{range.address, range.address + range.size};
  accesses_.remove_if([&](const Access& access) {
    return !is_empty(common_part(access.dependencies.hull(), bytes)) &&
           access.touched.bytes.first_within(bytes.first, bytes.second);
  });
  if (host != nullptr) watch_.remove(host);
}

void Hazards::protect_pages() {
  const auto held = HostWatch::lock();
  watch_.apply();
}

}  // namespace lanewise::runtime::icd
