#include "verify/variations/orderings.hpp"

#include "common/data/parallel.hpp"
#include "common/lists.hpp"
#include "verify/variations/parting.hpp"
#include "verify/variations/snapshot.hpp"

namespace lanewise {
namespace {

constexpr const char* kWithReversedLanes = "with the lanes of an atomic in reverse order";
constexpr const char* kWithStaleReads = "with stale reads";

const char* name_of_ordering(const Variation& variation) {
  return variation.reverses_atomics ? kWithReversedLanes : kWithStaleReads;
}

// One site at a time comes first: a flag must be new while its data is old, and it tells which load
// is at fault.
std::vector<Variation> orderings_after(const SimulatedRun& first, Api api) {
  const Insight& insight = *first.insight(api);
  const Variation& plain = first.simulation().options.variation;
  if (!insight.has_atomics) return {};
  std::vector<Variation> all{plain};
  all.back().reverses_atomics = true;
  const auto add_stale = [&](Staleness staleness, std::optional<u32> site) {
    all.emplace_back(plain).staleness = staleness;
    all.back().stale_site = site;
  };
  for (u32 site = 0; site < insight.load_sites; ++site) add_stale(Staleness::oldest, site);
  if (insight.load_sites > 1) add_stale(Staleness::oldest, std::nullopt);
  if (insight.load_sites > 0) add_stale(Staleness::seeded, std::nullopt);
  return all;
}

struct OrderedRun {
  std::vector<Finding> changes;  // that the first run does not have
  std::vector<Finding> stale_reads;
  std::optional<Gap> gap;
};

OrderedRun run_ordering(const SimulatedRun& first, Api api, const Variation& variation) {
  OrderedRun made;
  try {
    const SimulatedRun run(first.varied(variation, api));
    Snapshot standard = snapshot_of(first.plan(), *first.run().side(api), first.width());
    Snapshot ours = snapshot_of(first.plan(), *run.run().side(api), first.width());
    standard.name = "by default";
    ours.name = name_of_ordering(variation);
    made.changes = differences(first.plan(), ours, standard, FindingKind::schedule_dependent);
    const std::vector<Finding> known = first.run().findings();
    for (Finding& finding : run.run().findings()) {
      if (has_fault(known, finding)) continue;
      finding.message = fmt::format("{}, {}", ours.name, finding.message);
      if (!finding.was_detected()) finding.kind = FindingKind::schedule_dependent;
      made.changes.push_back(std::move(finding));
    }
    for (Finding& finding : made.changes) finding.side = api;
    made.stale_reads = run.insight(api)->stale_reads;
  } catch (const Unsupported& cause) {
    made.gap = gap_of(cause);
  }
  return made;
}

// What a detector then found follows from the stale read, and is told with it.
void blame_stale_read(const Finding& stale, std::vector<Finding>& changes) {
  if (changes.empty()) return;
  if (changes.front().was_detected()) {
    changes.insert(changes.begin(), stale);
    changes.front().side = changes.back().side;
    return;
  }
  for (Finding& change : changes) {
    if (change.was_detected()) continue;
    change.message = fmt::format("{} ({})", stale.message, change.message);
    change.locations = stale.locations;
    change.is_of_outputs = true;
  }
}

Portability vary_orderings_of(const SimulatedRun& first, Api api) {
  const std::vector<Variation> orderings = orderings_after(first, api);
  std::vector<OrderedRun> runs(orderings.size());
  run_on_all_cores(runs.size(),
                   [&](std::size_t i) { runs[i] = run_ordering(first, api, orderings[i]); });

  Portability found;
  bool has_blamed_a_load = false;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    OrderedRun& run = runs[i];
    const std::string name = name_of_ordering(orderings[i]);
    if (run.gap) {
      add_once(found.not_covered, fmt::format("{}: {}", name, run.gap->text));
      if (run.gap->kind == GapKind::over_budget) add_once(found.gaps, *run.gap);
      continue;
    }
    add_once(found.varied, name);
    if (orderings[i].reverses_atomics) {
      Partings(first, api).locate(orderings[i], run.changes);
    } else if (!run.changes.empty()) {
      if (run.stale_reads.empty() || std::exchange(has_blamed_a_load, true)) continue;
      blame_stale_read(run.stale_reads.front(), run.changes);
    }
    for (const Finding& change : run.changes) {
      if (!has_fault(found.findings, change)) found.findings.push_back(change);
    }
  }
  return found;
}

}  // namespace

// In a sample of blocks, what an atomic gives is unknown.
Portability vary_orderings(const SimulatedRun& first, Api api) {
  if (first.run().side(api)->has_detected_fault() || !first.insight(api)->has_atomics) return {};
  const std::unique_ptr<SimulatedRun> smaller = first.small_enough_to_judge();
  const bool can_judge = smaller && smaller->run().side(api) != nullptr;
  return vary_orderings_of(can_judge ? *smaller : first, api);
}

}  // namespace lanewise
