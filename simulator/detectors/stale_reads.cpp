#include "simulator/detectors/stale_reads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/data/random.hpp"
#include "common/lists.hpp"

namespace lanewise::sim {
namespace {

// By pc, for each atomic load.
std::map<u32, u32> load_sites_of(const Program& program) {
  std::vector<u32> places;
  std::map<u32, u32> sites;
  for (u32 pc = 0; pc < program.code.size(); ++pc) {
    const Instruction& at = program.code[pc];
    if (at.op != Op::load || !program.access_of(at).is_atomic) continue;
    // Code with no lines has only one place.
    const u32 place = at.place != 0 ? at.place : ~pc;
    sites[pc] = static_cast<u32>(add_once(places, place)) % kLoadSites;
  }
  return sites;
}

bool is_same_thread(const Stamp& a, const Stamp& b) {
  return a.block == b.block && a.slot == b.slot;
}

}  // namespace

u32 count_load_sites(const Program& program) {
  u32 count = 0;
  for (const auto& [pc, site] : load_sites_of(program)) count = std::max(count, site + 1);
  return count;
}

bool may_read_stale(const Program& program, const Variation& variation) {
  return variation.staleness != Staleness::newest &&
         count_load_sites(program) > variation.stale_site.value_or(0);
}

StaleReads::StaleReads(const Grid& grid, RaceCheck& races, const SimulatorOptions& options)
    : grid_(grid),
      races_(races),
      options_(options),
      fences_(races),
      sites_(load_sites_of(*grid.program)) {}

// To the threads that take no part in it, a barrier may be a fence.
void StaleReads::met(std::span<const Step> steps, Scope scope) {
  for (const Step& step : steps) {
    if (step.sync().scope > scope) fences_.fence(step, step.sync());
  }
}

StaleReads::Value StaleReads::value_in_memory(u32 bytes) const {
  Value value{};
  const Window& memory = *current_.memory;
  std::ranges::copy(memory.storage->bytes(memory.begin + current_.offset, bytes), value.begin());
  return value;
}

// Null if only one value is known. A plain store, or an atomic of another size, starts it anew.
StaleReads::History* StaleReads::history_for(const AccessStep& how) {
  constexpr std::size_t kMostHistories = 1 << 18;
  const Window& memory = *current_.memory;
  const u64 location = u64{memory.number} << kRangeBits | (memory.begin + current_.offset);
  const u64 block = memory.space == Space::shared ? current_.stamp.block : 0;
  const Value value = value_in_memory(how.bytes);
  if (const auto known = histories_.find(location); known != histories_.end()) {
    History& history = known->second;
    if (history.bytes != how.bytes || history.block != block ||
        history.versions.back().value != value)
      history = {how.bytes, block, {{value}}};
    return &history;
  }
  if (how.op == Op::load || histories_.size() == kMostHistories) return nullptr;
  return &(histories_[location] = {how.bytes, block, {{value}}});
}

void StaleReads::before(const Step& step, const AccessStep& how, u32 window, u64 offset) {
  fences_.place_fences(step.block);
  const Window& memory = step.block.window(window);
  current_ = {nullptr, &memory, window, offset, races_.stamp_of(step, step.lanes.first())};
  const std::vector<Region>& regions = grid_.program->regions;
  if (memory.number == kNone || how.bytes > sizeof(Value) ||
      (window < regions.size() && regions[window].is_reserved))
    return;
  current_.history = history_for(how);
  if (current_.history == nullptr || how.op != Op::load) return;
  current_.version = choose_version(step);
  if (current_.version + 1 == current_.history->versions.size()) return;
  for (const u8 each : {kSharedMemory, kBufferMemory})
    races_.order_of(each).released_earlier = released_by_version(each - 1U);
}

bool StaleReads::is_ordered(const Stamp& access, const Block& block) const {
  const u8 memory = storage_class_of(*current_.memory);
  const HappensBefore& order = races_.order_of(memory);
  const u32 slot = current_.stamp.slot;
  return order.is_before(access, block, slot) ||
         (!options_.idioms_are_findings && order.lacks_only_a_fence(access, block, slot)) ||
         fences_.puts_before(access, memory, block, slot);
}

std::size_t StaleReads::choose_version(const Step& step) {
  const Variation& variation = options_.variation;
  const std::vector<Version>& versions = current_.history->versions;
  const std::size_t newest = versions.size() - 1;
  if (variation.stale_site.value_or(sites_.at(step.pc)) != sites_.at(step.pc)) return newest;

  const auto was_seen = [&](const Version& version) {
    return is_ordered(version.stamp, step.block) ||
           std::ranges::any_of(version.readings, [&](const Reading& reading) {
             return is_ordered(reading.stamp, step.block);
           });
  };
  std::size_t oldest = newest;
  while (oldest > 0 && !was_seen(versions[oldest])) --oldest;

  const auto is_own_stale = [&](const Reading& reading) {
    return reading.was_stale && is_same_thread(reading.stamp, current_.stamp);
  };
  for (const Version& version : std::span(versions).first(newest)) {
    if (std::ranges::none_of(version.readings, is_own_stale)) continue;
    repeated_.insert(step.pc);
    return newest;
  }
  if (variation.staleness == Staleness::oldest) return oldest;
  return oldest + RandomStream(variation.seed, "stale")[draws_++].bits % (newest - oldest + 1);
}

// At a scope that is narrower than the device, only writes from within it release anything.
StaleReads::Released StaleReads::released_by_version(std::size_t memory) const {
  Released released;
  for (const Version& version : std::span(current_.history->versions).first(current_.version + 1)) {
    const bool is_in_block = version.stamp.block == current_.stamp.block;
    const Scope apart = is_in_block ? RecordFormat::scope_holding(version.stamp.slot,
                                                                  current_.stamp.slot, grid_.width)
                                    : Scope::device;
    for (std::size_t level = 0; level < released.size(); ++level) {
      if (level + 1 >= levels_in(apart)) released.at(level) = version.released.at(memory).at(level);
    }
  }
  return released;
}

// A compare-exchange that fails counts as a write of what it found.
void StaleReads::accessed(const AccessEvent& event) {
  constexpr std::size_t kMostVersions = 8;
  if (current_.history == nullptr || event.how.op == Op::load) return;
  std::vector<Version>& versions = current_.history->versions;
  if (versions.size() == kMostVersions) versions.erase(versions.begin());
  const u32 lane = event.step.lanes.first();
  versions.push_back({value_in_memory(event.how.bytes),
                      event.step.actor(lane),
                      current_.stamp,
                      {races_.order_of(kSharedMemory).released_at(event, lane),
                       races_.order_of(kBufferMemory).released_at(event, lane)}});
}

void StaleReads::after(RegisterFile& registers, const Step& step, const AccessStep& how) {
  if (current_.history != nullptr && how.op == Op::load) {
    for (const u8 memory : {kSharedMemory, kBufferMemory})
      races_.order_of(memory).released_earlier.reset();
    const std::vector<Version>& versions = current_.history->versions;
    const Value& value = versions[current_.version].value;
    if (value != versions.back().value) {
      const std::byte* part = value.data();
      for (const Register out : step.instruction().out) {
        registers.set(out, step.lanes.first(), read_number(part, how.size));
        part += how.size;
      }
      report(step);
    }
    remember_reading();
  }
  current_ = {};
}

void StaleReads::remember_reading() {
  constexpr std::size_t kMostReadings = 64;
  std::vector<Version>& versions = current_.history->versions;
  if (versions.size() == 1) return;
  const bool is_stale = current_.version + 1 < versions.size();
  const auto is_own = [&](const Reading& reading) {
    return is_same_thread(reading.stamp, current_.stamp);
  };
  for (Version& version : versions) {
    const auto own = std::ranges::find_if(version.readings, is_own);
    if (own != version.readings.end()) own->was_stale = is_stale;
  }
  std::vector<Reading>& readings = versions[current_.version].readings;
  if (std::ranges::any_of(readings, is_own)) return;
  if (readings.size() < kMostReadings) return readings.push_back({current_.stamp, is_stale});
  const std::size_t gone = current_.version + (is_stale ? 1 : 0);
  versions.erase(versions.begin(), versions.begin() + static_cast<std::ptrdiff_t>(gone));
}

void StaleReads::report(const Step& step) {
  const Actor reader = step.actor(step.lanes.first());
  const Actor writer = current_.history->versions[current_.version + 1].writer;
  const auto [place, is_new] = found_.try_emplace({reader.pc, writer.pc});
  if (!is_new) return;
  const std::string variable = variable_at(reader, current_.window, current_.offset);
  Finding& finding = place->second;
  finding.kind = FindingKind::schedule_dependent;
  finding.is_of_outputs = true;
  finding.message = fmt::format(
      "{}: {} of {} may read {} as it was before {} of {} wrote it at {}, since nothing orders the "
      "two. Put {} between the store and the flag that announces it, and between the flag and the "
      "load.",
      line_of(reader), thread_of(reader), block_of(reader), variable, thread_of(writer),
      block_of(writer), line_of(writer, reader), device_fence_of(*grid_.program));
  add_location(finding, writer, "writes " + variable);
  add_location(finding, reader, "reads an older " + variable);
}

std::vector<Finding> StaleReads::all() const {
  std::vector<Finding> findings;
  for (const bool was_repeated : {false, true}) {
    for (const auto& [pcs, finding] : found_) {
      if (repeated_.contains(pcs.first) == was_repeated) findings.push_back(finding);
    }
  }
  return findings;
}

}  // namespace lanewise::sim
