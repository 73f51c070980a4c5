#include "verify/search/trial.hpp"

#include "common/check/profile.hpp"
#include "common/lists.hpp"
#include "verify/pair/plan_pair.hpp"
#include "verify/search/rounding_doubt.hpp"
#include "verify/variations/float_doubt.hpp"
#include "verify/variations/parting.hpp"
#include "verify/variations/width_run.hpp"

namespace lanewise {
namespace {

// A run, with what could excuse a difference in its outputs.
struct DoubtedRun {
  DoubtedRun(Simulation simulation, std::span<const RandomInput> inputs)
      : run(std::move(simulation)),
        result(run.run().result()),
        floats(run),
        rounding(run, inputs) {}

  [[nodiscard]] const Excerpt& output(Api api, std::size_t buffer) const {
    return run.run().side(api)->output(buffer);
  }
  [[nodiscard]] Snapshot snapshot(Api api) const {
    return snapshot_of(run.plan(), *run.run().side(api),
                       api == Api::cuda ? kWarpLanes : run.width());
  }
  ElementFilter could_give(Api api, std::size_t buffer, const Excerpt& other) {
    return either_of(floats.could_give(buffer, other), rounding.could_round_to(api, buffer, other));
  }

  // Its own findings: those of the detectors, and of one side against the other or a reference.
  std::vector<Finding> certain_findings() {
    std::vector<Finding> findings = result.findings;
    floats.keep_certain(findings, [&](std::size_t b) {
      const Data& expected = run.plan().buffers[b].expected;
      ElementFilter excused;
      for (const Api api : kApis) {
        const Api peer = api == Api::cuda ? Api::vulkan : Api::cuda;
        if (run.insight(api) == nullptr || (!expected && run.insight(peer) == nullptr)) continue;
        excused = either_of(excused, rounding.could_round_to(
                                         api, b, expected ? Excerpt(expected) : output(peer, b)));
      }
      return excused;
    });
    return findings;
  }

  SimulatedRun run;
  Result result;
  FloatDoubt floats;
  RoundingDoubt rounding;
};

struct Party {
  DoubtedRun& doubted;
  Api api;
  std::string name;  // unless it goes by its width

  [[nodiscard]] Snapshot snapshot() const {
    Snapshot made = doubted.snapshot(api);
    if (!name.empty()) made.name = name;
    return made;
  }
};

std::vector<Finding> certain_differences(const Party& ours, const Party& standard,
                                         FindingKind kind) {
  const Plan& plan = ours.doubted.run.plan();
  if (differences(plan, ours.snapshot(), standard.snapshot(), kind).empty()) return {};
  std::vector<Finding> findings =
      differences(plan, ours.snapshot(), standard.snapshot(), kind, [&](std::size_t b) {
        return either_of(
            ours.doubted.could_give(ours.api, b, standard.doubted.output(standard.api, b)),
            standard.doubted.could_give(standard.api, b, ours.doubted.output(ours.api, b)));
      });
  for (Finding& finding : findings) finding.side = ours.api;
  return findings;
}

// Of the side whose largest launch is the smaller.
u64 largest_grid(const Plan& plan, PerApi<bool> sides) {
  std::optional<u64> least;
  for (const Api api : kApis) {
    u64 largest = 0;
    for (const Pass& pass : plan.passes) {
      if (pass[api]) largest = std::max(largest, pass[api]->grid.volume());
    }
    if (sides[api] && plan.has_work_for(api)) least = std::min(least.value_or(largest), largest);
  }
  return least.value_or(0);
}

// Large buffers are filled only where they are touched, and only a sample leaves them so.
void keep_within_memory(Simulation& simulation) {
  constexpr u64 kLargeBytes = u64{16} << 20;
  constexpr u64 kMostTouched = u64{128} << 20;
  constexpr u64 kBlocks = 16;
  const Plan& plan = simulation.planned();
  if (bytes_of_all(plan.buffers) <= kLargeBytes) return;
  const bool has_huge_output = std::ranges::any_of(plan.buffers, [](const Buffer& buffer) {
    return buffer.role == Role::output && buffer.bytes() > kMostTouched;
  });
  SimulatorOptions& options = simulation.options;
  options.most_bytes_touched = kMostTouched;
  options.most_blocks = std::min(options.most_blocks.value_or(kBlocks), kBlocks);
  if (has_huge_output)
    options.most_blocks = std::min(*options.most_blocks, largest_grid(plan, simulation.sides) - 1);
  if (bytes_of_all(plan.buffers) > kMostSimulatedBytes || options.most_blocks == 0U)
    throw Unsupported("its buffers are too large to simulate");
}

class TrialRuns {
 public:
  TrialRuns(const TrialRunner& runner, const SearchTrial& trial, TrialOutcome& outcome)
      : runner_(runner), trial_(trial), outcome_(outcome) {}

  // The first run has the kernel, and the shader too unless it is never to have 32 lanes.
  void run() {
    std::span<const u32> widths = trial_.request.lanes;
    Simulation first = simulation_at(kWarpLanes);
    const PerApi<bool> sides{first.sides.cuda && first.planned().has_work_for(Api::cuda),
                             first.sides.vulkan && first.planned().has_work_for(Api::vulkan)};
    if (!sides.cuda && widths.front() != kWarpLanes) first = simulation_at(widths.front());
    first.sides = {sides.cuda, sides.vulkan && first.options.variation.width == widths.front()};
    if (first.sides.vulkan) outcome_.lanes = {widths.front()};
    if (first.sides.vulkan || !sides.vulkan)
      widths = widths.subspan(sides.vulkan ? 1 : widths.size());
    if (first.sides.vulkan && required_width(first.planned())) widths = {};

    first.options.records_comparisons = trial_.records_comparisons;
    const std::unique_ptr<DoubtedRun> standard = examine(first);
    if (standard && outcome_.findings.empty() && runner_.options.solution)
      hold_to_solution(*standard);
    for (const u32 width : widths) {
      if (outcome_.findings.empty() && !outcome_.unfinished) examine_width(width, standard.get());
    }
  }

 private:
  [[nodiscard]] Simulation simulation_at(u32 width) const {
    constexpr u64 kBudgetWithNoOptimiser = u64{1} << 22;
    Simulation simulation = Simulation::of(runner_.opened, trial_.request);
    for (const Api api : kApis) simulation.sides[api] &= trial_.request.sides[api];
    simulation.budget_as_written = kBudgetWithNoOptimiser;
    SimulatorOptions& options = simulation.options;
    options.variation.width = width;
    options.budget = trial_.budget;
    options.most_blocks = trial_.most_blocks;
    options.samples_blocks = options.starts_with_last_block = true;
    options.counts_written = false;
    return simulation;
  }

  void add_findings(std::vector<Finding> findings) {
    for (Finding& finding : findings) {
      if (!has_fault(runner_.options.ignored, finding))
        outcome_.findings.push_back(std::move(finding));
    }
  }

  // With no profile, a shader is held to the simulated card, as a kernel is. Returns whether it can
  // be launched.
  bool check_limits(Simulation& simulation) {
    const Plan& plan = simulation.planned();
    const Languages& languages = *simulation.languages;
    std::vector<Finding> refusals;
    if (simulation.sides.cuda) {
      if (auto refused = refused_by_cuda(trial_.request, languages.cuda.inspect(plan)))
        refusals = std::move(refused->findings);
    }
    if (simulation.sides.vulkan) {
      const Demands needs = languages.vulkan.inspect(plan).needs;
      const Device device = languages.vulkan.simulator(simulation.options)->device();
      const std::optional<std::string>& profile = runner_.options.profile;
      std::vector<Finding> over;
      try {
        for (const Pass& pass : plan.passes) {
          if (pass.vulkan && !profile) require_within_limits(*pass.vulkan, device);
        }
        if (profile) over = Profile::named(*profile).exceeded_by(needs);
      } catch (const Unsupported&) {
        over = Profile::named("desktop").exceeded_by(needs);
      }
      for (Finding& finding : over) refusals.emplace_back(std::move(finding)).side = Api::vulkan;
    }
    const bool can_launch = refusals.empty();
    add_findings(std::move(refusals));
    return can_launch;
  }

  std::unique_ptr<DoubtedRun> start(Simulation simulation) {
    keep_within_memory(simulation);
    outcome_.has_many_blocks |= largest_grid(simulation.planned(), simulation.sides) > 1;
    outcome_.runs += (simulation.sides.cuda ? 2 : 0) + (simulation.sides.vulkan ? 1 : 0);
    outcome_.work += trial_.budget;  // if it does not end
    auto made = std::make_unique<DoubtedRun>(std::move(simulation), runner_.inputs);
    const Result& result = made->result;
    if (result.gaps.empty()) outcome_.work -= trial_.budget;
    if (!result.gaps.empty()) outcome_.unfinished = result.gaps.front().text;
    outcome_.is_over_budget |=
        std::ranges::count(result.gaps, GapKind::over_budget, &Gap::kind) > 0;
    for (const Api api : kApis) {
      if (const Insight* insight = made->run.insight(api)) outcome_.work += insight->work;
    }
    return made;
  }

  // Null if it is not run.
  std::unique_ptr<DoubtedRun> examine(Simulation& simulation) {
    if (trial_.checks_limits && !check_limits(simulation)) return nullptr;
    if (!trial_.runs || largest_grid(simulation.planned(), simulation.sides) == 0) return nullptr;
    std::unique_ptr<DoubtedRun> made = start(simulation);
    const Coverage& coverage = made->result.coverage.value();
    merge_lines(outcome_.lines, coverage.files);
    if (outcome_.blocks_run == outcome_.blocks)
      std::tie(outcome_.blocks, outcome_.blocks_run) =
          std::pair(coverage.blocks, coverage.blocks_run);
    for (const Api api : kApis) {
      if (made->run.insight(api) == nullptr) continue;
      for (const MetComparison& met : made->run.insight(api)->observations->comparisons)
        outcome_.comparisons.emplace_back(met).site = 2 * met.site + (api == Api::cuda ? 0 : 1);
    }
    add_findings(made->certain_findings());
    return made;
  }

  void examine_width(u32 width, DoubtedRun* standard) {
    Simulation simulation = simulation_at(width);
    simulation.sides.cuda = false;
    const std::unique_ptr<DoubtedRun> other = examine(simulation);
    for (Finding& finding : outcome_.findings) {
      if (finding.was_detected()) finding.message += fmt::format(" (At {} lanes.)", width);
    }
    if (other && standard != nullptr && outcome_.findings.empty()) {
      const Api api = standard->run.insight(Api::vulkan) != nullptr ? Api::vulkan : Api::cuda;
      add_findings(certain_differences({*other, Api::vulkan},
                                       {*standard, api, api == Api::cuda ? "in the kernel" : ""},
                                       FindingKind::width_dependent));
      if (api == Api::vulkan && trial_.locates_partings)
        Partings(standard->run).locate(simulation.options.variation, outcome_.findings);
    }
    if (!outcome_.findings.empty()) add_once(outcome_.lanes, width);
  }

  void hold_to_solution(DoubtedRun& submitted) {
    Simulation simulation = submitted.run.simulation();
    simulation.request.grading = runner_.options.solution;
    simulation.options.records_comparisons = false;
    simulation.budget_as_written.reset();
    simulation.plan.reset();
    const std::unique_ptr<DoubtedRun> solution = start(std::move(simulation));
    for (const Api api : kApis) {
      if (submitted.run.insight(api) == nullptr || solution->run.insight(api) == nullptr) continue;
      add_findings(certain_differences({submitted, api, "in the submission"},
                                       {*solution, api, "in the solution"}, FindingKind::differs));
    }
  }

  const TrialRunner& runner_;
  const SearchTrial& trial_;
  TrialOutcome& outcome_;
};

}  // namespace

TrialOutcome TrialRunner::run_once(const SearchTrial& trial) const {
  TrialOutcome outcome;
  try {
    TrialRuns(*this, trial, outcome).run();
  } catch (const Error& cause) {
    outcome.unfinished = cause.what();
    outcome.is_over_budget = gap_of(cause).kind == GapKind::over_budget;
  }
  if (!outcome.findings.empty()) outcome.unfinished.reset();
  return outcome;
}

TrialOutcome TrialRunner::run(const SearchTrial& trial) const {
  constexpr u64 kLeastSlowdown = 64;
  TrialOutcome outcome = run_once(trial);
  if (!options.solution) return outcome;
  if (outcome.findings.empty() && !outcome.is_cut_short()) return outcome;

  SearchOptions unaided = options;
  SearchTrial solved = trial;
  solved.request.grading = std::exchange(unaided.solution, std::nullopt);
  const TrialOutcome own = TrialRunner{opened, unaided, inputs}.run_once(solved);
  if (!own.findings.empty() || own.unfinished) {
    outcome.findings.clear();
    outcome.unfinished = "the solution does not pass it either";
  } else if (outcome.findings.empty() && own.blocks_run == own.blocks &&
             own.work < kBudgetOfAPair / kLeastSlowdown) {
    // As for a case that the teacher has set, it has a pair's whole budget before it is at fault.
    SearchTrial longer = trial;
    longer.budget = kBudgetOfAPair;
    outcome = run_once(longer);
    outcome.never_ends = outcome.findings.empty() && outcome.is_cut_short();
  }
  return outcome;
}

}  // namespace lanewise
