#include "runtime/order/history.hpp"

namespace lanewise::runtime {
namespace {

// Past this, a line's two oldest entries count as the older. A wait for just that one then hides a
// race with the other, but no race is made up.
constexpr std::size_t kMostEntries = 64;

bool could_conflict(const sim::Touched& a, const sim::Touched& b) {
  return (a.writes || b.writes) && !(a.is_atomic && b.is_atomic);
}

}  // namespace

Race History::race_with(u32 timeline, const Entry& entry, sim::Address address, Party later) {
  const sim::Touched& touched = entry.touched;
  Race race{.earlier = {entry.work, touched.writes, touched.variable, touched.location,
                        touched.is_atomic},
            .earlier_at = {timeline, entry.number},
            .later = std::move(later),
            .address = address};
  if (entry.is_merged) race.earlier.work = {"earlier work", 0, entry.work.tag};
  return race;
}

bool History::has_work_outside(const Clock& clock) const {
  return std::ranges::any_of(
      timelines_, [&](const auto& each) { return clock[each.first] < each.second.latest; });
}

std::vector<Race> History::races(const Work& work, const sim::Footprint& footprint,
                                 const Clock& executed, const Clock& visible,
                                 const IsOrdered& is_ordered) const {
  std::vector<Race> found;
  const auto check = [&](u32 timeline, const Entries& entries, const sim::Touched& later) {
    if (!could_conflict(entries.back().touched, later)) return;
    const u64 known = (entries.back().touched.writes ? visible : executed)[timeline];
    for (auto entry = entries.rbegin(); entry != entries.rend() && entry->number > known; ++entry) {
      const auto address = entry->touched.bytes.first_shared_with(later.bytes);
      if (!address) continue;
      if (is_ordered && is_ordered(entry->work, {timeline, entry->number}, entry->touched, later))
        continue;
      found.push_back(race_with(timeline, *entry, *address,
                                {work, later.writes, later.variable, later.location}));
      return;
    }
  };
  for (const auto& [number, timeline] : timelines_) {
    if (std::min(executed[number], visible[number]) >= timeline.latest) continue;
    for (const auto& [site, entries] : timeline.sites)
      for (const sim::Touched& later : footprint) check(number, entries, later);
  }
  return found;
}

std::optional<Race> History::race_with_host(sim::Range range, bool writes) const {
  for (const auto& [number, timeline] : timelines_) {
    for (const auto& [site, entries] : timeline.sites) {
      for (const Entry& entry : entries) {
        // The host's atomic load is the same instruction as its plain one.
        const bool may_be_read = !entry.touched.writes || entry.touched.is_atomic_with_host;
        if (!entry.is_watched || (!writes && may_be_read)) continue;
        const auto address =
            entry.touched.bytes.first_within(range.address, range.address + range.size);
        if (!address) continue;
        Race race = race_with(number, entry, *address, {{"the host"}, writes});
        race.is_with_host = true;
        return race;
      }
    }
  }
  return std::nullopt;
}

void History::record(Moment at, const Work& work, sim::Touched touched, bool is_watched) {
  if (touched.bytes.empty()) return;
  Timeline& timeline = timelines_[at.timeline];
  timeline.latest = std::max(timeline.latest, at.number);
  const Location& line = touched.location;
  Entries& entries = timeline.sites[{line.line, touched.writes, touched.is_atomic, line.file,
                                     line.source, touched.variable}];
  for (Entry& entry : entries)
    if (entry.touched.bytes.first_shared_with(touched.bytes)) entry.touched.bytes -= touched.bytes;
  std::erase_if(entries, [](const Entry& entry) { return entry.touched.bytes.empty(); });
  entries.push_back({at.number, work, std::move(touched), is_watched});
  if (entries.size() <= kMostEntries) return;
  entries[0].touched.bytes |= entries[1].touched.bytes;
  entries[0].is_watched |= entries[1].is_watched;
  entries[0].is_merged = true;
  entries.erase(entries.begin() + 1);
}

bool History::finish(const Clock& clock) {
  bool was_watched = false;
  for (auto& [number, timeline] : timelines_) {
    for (auto& [site, entries] : timeline.sites) {
      for (; !entries.empty() && entries.front().number <= clock[number]; entries.pop_front())
        was_watched |= entries.front().is_watched;
    }
    std::erase_if(timeline.sites, [](const auto& site) { return site.second.empty(); });
  }
  std::erase_if(timelines_, [](const auto& timeline) { return timeline.second.sites.empty(); });
  return was_watched;
}

void History::forget(sim::Range range) {
  std::optional<sim::Touched> gone;  // A large range is costly, and seldom needed.
  for (auto& [number, timeline] : timelines_) {
    for (auto& [site, entries] : timeline.sites) {
      for (Entry& entry : entries) {
        if (!entry.touched.bytes.first_within(range.address, range.address + range.size)) continue;
        if (!gone) gone = touching(range, false);
        entry.touched.bytes -= gone->bytes;
      }
      std::erase_if(entries, [](const Entry& entry) { return entry.touched.bytes.empty(); });
    }
    std::erase_if(timeline.sites, [](const auto& site) { return site.second.empty(); });
  }
}

void History::for_each_watched(const std::function<void(const sim::Touched&)>& visit) const {
  for (const auto& [number, timeline] : timelines_)
    for (const auto& [site, entries] : timeline.sites)
      for (const Entry& entry : entries)
        if (entry.is_watched) visit(entry.touched);
}

}  // namespace lanewise::runtime
