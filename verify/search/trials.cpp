#include "verify/search/trials.hpp"

#include <atomic>

#include "common/data/parallel.hpp"
#include "common/lists.hpp"
#include "verify/variations/choices.hpp"

namespace lanewise {
namespace {

// Budgets of one run.
constexpr u64 kLeastBudget = u64{1} << 26;
constexpr u64 kMostBudget = u64{1} << 28;
constexpr u64 kFarBudget = u64{1} << 29;

std::string key_of_sizes(const Case& request) {
  std::string key;
  for (const Setting& param : request.params) key += literal(param.value) + ' ';
  return key;
}

// Those that the search may vary. The first is for the first run.
std::vector<u32> widths_to_search(const Case& request, const SearchOptions& options) {
  return options.profile || !request.lanes.empty() ? widths_for(request) : std::vector{kWarpLanes};
}

}  // namespace

Trials::Trials(const TrialRunner& runner, const SizeSpace& sizes, const Case& declared)
    : runner_(runner),
      sizes_(sizes),
      widths_(widths_to_search(declared, runner.options)),
      builds_{sizes.build_of(declared)},
      sizes_seen_{key_of_sizes(declared)},
      tried_{{key_of_sizes(declared), {}}} {
  const SearchOptions& options = runner.options;
  if (options.cases) cases_left_ = ceil_div(*options.cases, options.sharers);
  for (const Setting& param : declared.params) values_tried[param.name].insert(param.value);

  constexpr u64 kBlocksToGauge = 3;
  SearchTrial gauge{declared, kMostBudget, kBlocksToGauge, false};
  gauge.request.lanes = {widths_.front()};
  gauge.request.run_reference = false;
  const TrialOutcome gauged = runner.run(gauge);
  work_of_a_block_ = gauged.work / std::max<u64>(gauged.blocks_run, 1);
  work_of_an_element_ = static_cast<long double>(std::max<u64>(work_of_a_block_, 1)) *
                        std::max<u64>(gauged.blocks, 1) / sizes.extent(declared);
  runs_of_a_case_ = gauged.runs;
}

long double Trials::modest_extent() const {
  return std::clamp(4 * work_of_a_block_, u64{1} << 22, u64{1} << 25) / work_of_an_element_;
}

u64 Trials::likely_cost(const SearchTrial& trial) const {
  const auto work = std::min<long double>(work_of_an_element_ * sizes_.extent(trial.request),
                                          trial.budget / 2.0L);
  return static_cast<u64>(work) +
         (runs_of_a_case_ + trial.request.lanes.size() - 1) * TrialOutcome::kCostOfARun;
}

std::optional<SearchTrial> Trials::admit(const Case& request, Kind kind,
                                         const Allowance& allowance) {
  constexpr u64 kFarBlocks = 9;        // the last, the first and the edges
  constexpr u64 kMostReferences = 24;  // A user's command takes longer than a case.
  constexpr long double kMostExtentOfAReference = 1 << 22;
  const std::string build = sizes_.build_of(request);
  if (!cases_left_ && !builds_.contains(build) && builds_.size() > allowance.builds)
    return std::nullopt;
  if (!tried_.emplace(key_of_sizes(request), request.patterns).second && kind != Kind::steering)
    return std::nullopt;
  builds_.insert(build);

  SearchTrial trial{.request = request,
                    .budget = kind == Kind::far
                                  ? kFarBudget
                                  : std::clamp(4 * work_of_a_block_, kLeastBudget, kMostBudget),
                    .checks_limits = sizes_seen_.insert(key_of_sizes(request)).second,
                    .records_comparisons = kind == Kind::steering};
  if (kind == Kind::far && work_of_an_element_ * sizes_.extent(request) > kLeastBudget)
    trial.most_blocks = kFarBlocks;
  trial.request.lanes = widths_;
  if (kind != Kind::at_all_widths && widths_.size() > 2)
    trial.request.lanes = {widths_[0], widths_[1 + admitted_++ % (widths_.size() - 1)]};
  trial.request.run_reference = request.run_reference &&
                                sizes_.extent(request) <= kMostExtentOfAReference &&
                                (cases_left_ || references_run_++ < kMostReferences);
  return trial;
}

// Those that follow a failure need not run.
std::vector<TrialOutcome> Trials::run_round(std::span<const SearchTrial> round) const {
  std::vector<TrialOutcome> outcomes(round.size());
  std::atomic<std::size_t> failed = round.size();
  run_on_all_cores(round.size(), [&](std::size_t i) {
    if (i > failed) return;
    SearchTrial trial = round[i];
    outcomes[i] = runner_.run(trial);
    // The last block alone may fit where a few do not.
    if (outcomes[i].unfinished && !outcomes[i].never_ends && outcomes[i].has_many_blocks &&
        trial.budget == kFarBudget) {
      const u64 wasted = outcomes[i].work;
      trial.most_blocks = 1;
      outcomes[i] = runner_.run(trial);
      outcomes[i].work += wasted;
    }
    if (!outcomes[i].findings.empty() || outcomes[i].never_ends) failed = i;
  });
  return outcomes;
}

void Trials::take(const SearchTrial& trial, TrialOutcome outcome) {
  if (cases_left_) --*cases_left_;
  merge_lines(lines, outcome.lines);
  if (outcome.never_ends) endless = trial.request;
  if (outcome.unfinished) {
    const std::string size = to_string(trial.request.chosen);
    if (summary.unfinished++ == 0)
      summary.why_unfinished = (size.empty() ? "" : "at " + size + ", ") + *outcome.unfinished;
    return;
  }
  ++summary.cases;
  summary.sampled += outcome.blocks_run < outcome.blocks ? 1 : 0;
  for (const Setting& param : trial.request.params) values_tried[param.name].insert(param.value);
  for (const auto& [buffer, pattern] : trial.request.patterns) add_once(summary.buffers, buffer);
  if (!outcome.findings.empty()) failure = {trial, std::move(outcome)};
}

std::vector<std::vector<MetComparison>> Trials::run(std::span<const Case> cases, Kind kind,
                                                    Allowance& allowance) {
  std::vector<std::vector<MetComparison>> met;
  while (met.size() < cases.size() && can_afford(allowance)) {
    std::vector<SearchTrial> round;
    std::vector<std::size_t> places;  // in `met`
    for (u64 cost = 0; met.size() < cases.size() && round.size() < kRound &&
                       (cases_left_ ? round.size() < *cases_left_ : cost < allowance.work);
         met.emplace_back()) {
      const std::optional<SearchTrial> trial = admit(cases[met.size()], kind, allowance);
      if (!trial) continue;
      cost += likely_cost(round.emplace_back(*trial));
      places.push_back(met.size());
    }
    std::vector<TrialOutcome> outcomes = run_round(round);
    for (std::size_t i = 0; i < round.size() && !failure && !endless; ++i) {
      allowance.work -= std::min(allowance.work, outcomes[i].cost());
      met[places[i]] = std::move(outcomes[i].comparisons);
      take(round[i], std::move(outcomes[i]));
    }
  }
  return met;
}

}  // namespace lanewise
