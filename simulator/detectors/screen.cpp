#include "simulator/detectors/screen.hpp"

namespace lanewise::sim {
namespace {

constexpr std::size_t index_of_kind(AccessKind kind) { return static_cast<std::size_t>(kind); }

// Whether `hull` meets one of those `by_kind` that it could race with.
bool meets_another_kind(const auto& by_kind, AccessKind kind, const auto& hull) {
  bool meets = false;
  for (std::size_t other = 0; other < by_kind.size(); ++other) {
    const bool could_race = other != index_of_kind(kind) || kind == AccessKind::write;
    meets |= could_race && by_kind[other].meets(hull);
  }
  return meets;
}

}  // namespace

AccessScreen::AccessScreen(const Executable& executable, const Suspects& suspects)
    : sites_(executable.access_steps.size()) {
  for (std::size_t pc = 0; pc < suspects.size(); ++pc) sites_[pc].is_suspect = suspects[pc] != 0;
}

inline AccessKind AccessScreen::kind_of(const AccessEvent& event, Summary& summary) {
  const AccessStep& how = event.how;
  if (how.op != Op::atomic) return how.op == Op::load ? AccessKind::read : AccessKind::write;
  if (summary.update_bytes == 0) summary.update_bytes = how.size;
  const Scope widest = event.memory.space == Space::shared ? Scope::block : Scope::device;
  const bool is_aligned =
      ((event.lowest_location() | event.places.delta_bits) & (how.size - 1)) == 0;
  return how.access->scope >= widest && how.size == summary.update_bytes && is_aligned
             ? AccessKind::update
             : AccessKind::write;
}

inline void AccessScreen::skip(Site& site, const Skipped& access) {
  Summary& summary = *site.summary;
  if (site.skipped == kNone) [[unlikely]] {
    const auto own = std::ranges::find(summary.skipped, access.pc, &Skipped::pc);
    site.skipped = static_cast<u32>(own - summary.skipped.begin());
    if (own == summary.skipped.end()) summary.skipped.push_back(access);
  }
  Skipped& own = summary.skipped[site.skipped];
  if (own.interval != access.interval) own = access;
  own.hull.add(access.hull);
  summary.skipped_of_kind[index_of_kind(access.kind)].add(access.hull);
}

std::optional<AccessKind> AccessScreen::admit(const AccessEvent& event, u64 interval) {
  Site& site = sites_[event.step.pc];
  if (site.number != event.memory.number) [[unlikely]]
    site = {event.memory.number, &summaries_[event.memory.number], kNone, site.is_suspect};
  Summary& summary = *site.summary;
  if (summary.interval != interval) {
    summary.interval = interval;
    summary.of_kind = {};
    summary.skipped_of_kind = {};
  }

  const u64 lowest = event.lowest_location();
  const Hull hull{lowest, lowest + event.places.reach + event.how.bytes};
  const AccessKind kind = kind_of(event, summary);
  const bool is_near_another = meets_another_kind(summary.of_kind, kind, hull);
  summary.of_kind[index_of_kind(kind)].add(hull);
  if (is_near_another && meets_another_kind(summary.skipped_of_kind, kind, hull))
    suspect_those_met(summary, kind, hull);
  if (is_near_another || site.is_suspect || kind == AccessKind::write) return kind;
  skip(site, {event.step.pc, kind, interval, hull});
  return std::nullopt;
}

void AccessScreen::suspect_those_met(const Summary& summary, AccessKind kind, const Hull& hull) {
  for (const Skipped& skipped : summary.skipped) {
    if (skipped.interval == summary.interval && skipped.kind != kind && skipped.hull.meets(hull) &&
        !std::exchange(sites_[skipped.pc].is_suspect, true))
      new_suspects_.push_back(skipped.pc);
  }
}

bool AccessScreen::hold_against(const AccessScreen& other) {
  bool sizes_agree = true;
  for (const auto& [number, own] : summaries_) {
    const Summary* const theirs = other.summaries_.find(number);
    if (number >= kMostAllocations || theirs == nullptr) continue;
    for (const AccessKind kind : {AccessKind::read, AccessKind::update, AccessKind::write})
      suspect_those_met(own, kind, theirs->of_kind[index_of_kind(kind)]);
    if (own.update_bytes != 0 && theirs->update_bytes != 0)
      sizes_agree = sizes_agree && own.update_bytes == theirs->update_bytes;
  }
  return sizes_agree;
}

}  // namespace lanewise::sim
