#include "verify/variations/parting.hpp"

#include <filesystem>

#include "common/backend/observations.hpp"

namespace lanewise {
namespace {

std::string_view deed_at(TrailStep::Kind kind) {
  switch (kind) {
    case TrailStep::Kind::subgroup_result: return "gets another result from a subgroup operation";
    case TrailStep::Kind::atomic_result: return "gets another result from an atomic";
    case TrailStep::Kind::branch: return "goes another way";
    case TrailStep::Kind::load: return "reads another place";
    case TrailStep::Kind::store: return "writes another value or place";
  }
  return {};
}

bool is_a_result(const TrailStep& step) { return step.kind < TrailStep::Kind::branch; }

// The first step of `one` that its thread does otherwise in `other`, or null. With `of_deeds`, a
// result that differs is passed over.
const TrailStep* first_parting(const Observations& one, const Observations& other, bool of_deeds) {
  struct Thread {
    std::vector<const TrailStep*> steps;
    std::size_t next = 0;
  };
  std::map<std::tuple<u32, u64, u32>, Thread> threads;
  const auto thread_of = [&](const TrailStep& step) -> Thread& {
    return threads[{step.launch, step.block, step.thread}];
  };
  for (const TrailStep& step : other.trail) thread_of(step).steps.push_back(&step);
  for (const TrailStep& step : one.trail) {
    Thread& thread = thread_of(step);
    if (thread.next == thread.steps.size()) continue;
    const TrailStep& twin = *thread.steps[thread.next++];
    if (step.kind != twin.kind || one.lines[step.line] != other.lines[twin.line] ||
        (step.value != twin.value && !(of_deeds && is_a_result(step))))
      return &step;
  }
  return nullptr;
}

// Where they first part; and if that is in a result, which right code may have too, where a thread
// first acts otherwise.
std::vector<Location> partings_of(const Observations& one, const Observations& other) {
  std::vector<Location> places;
  for (const bool of_deeds : {false, true}) {
    const TrailStep* step = first_parting(one, other, of_deeds);
    if (step == nullptr) break;
    Location at = one.lines[step->line];
    if (!places.empty() && places[0].file == at.file && places[0].line == at.line) break;
    at.message =
        fmt::format("block {}, thread {} {}", step->block, step->thread, deed_at(step->kind));
    places.push_back(std::move(at));
    if (!is_a_result(*step)) break;
  }
  return places;
}

}  // namespace

std::shared_ptr<const Observations> Partings::trail_with(const Variation& variation) const {
  constexpr u64 kMostWorkOfAll = u64{1} << 28;
  constexpr u64 kBlocksOfALargeCase = 16;
  Simulation simulation = standard_.varied(variation, api_);
  SimulatorOptions& options = simulation.options;
  options.records_trail = true;
  if (standard_.insight(api_)->work > kMostWorkOfAll) options.most_blocks = kBlocksOfALargeCase;
  simulation.budget_as_written.reset();
  return SimulatedRun(std::move(simulation)).insight(api_)->observations;
}

void Partings::locate(const Variation& variation, std::vector<Finding>& findings) {
  if (standard_.simulation().request.pair.empty()) return;
  const bool is_of_width = variation.lanes == LaneOrder::by_rows && variation.always_reconverges &&
                           !variation.splits_switches;
  std::optional<std::vector<Location>> places;
  for (Finding& finding : findings) {
    const bool is_difference = finding.kind == FindingKind::differs ||
                               finding.kind == FindingKind::width_dependent ||
                               finding.kind == FindingKind::unwritten ||
                               (variation.reverses_atomics && !finding.was_detected());
    if (!is_difference || has_fault(standard_.run().findings(), finding) ||
        !located_.emplace(finding.buffer, finding.kind, is_of_width).second)
      continue;
    try {
      if (!standard_trail_) standard_trail_ = trail_with(standard_.simulation().options.variation);
      if (!places) places = partings_of(*standard_trail_, *trail_with(variation));
    } catch (const Unsupported&) {
      return;  // The finding stands without its line.
    }
    if (places->empty()) return;
    finding.locations = *places;
    finding.is_of_outputs = true;
    finding.message += fmt::format("; the runs first part at {}:{}",
                                   std::filesystem::path(places->front().file).filename().string(),
                                   places->front().line);
  }
}

}  // namespace lanewise
