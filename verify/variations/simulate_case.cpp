#include "verify/variations/simulate_case.hpp"

#include "common/data/parallel.hpp"
#include "common/lists.hpp"
#include "common/run/save.hpp"
#include "common/text.hpp"
#include "verify/variations/orderings.hpp"
#include "verify/variations/parting.hpp"
#include "verify/variations/run_verdict.hpp"
#include "verify/variations/width_run.hpp"

namespace lanewise {
namespace {

void add_absence(const Gap& gap, Result& result) {
  result.gaps.push_back(gap);
  result.notes.push_back({NoteKind::side_did_not_run, gap.text});
}

// For a result that has only the kernel so far.
void adopt_shader(const Result& shader, Result& result) {
  result.sides.vulkan = shader.sides.vulkan;
  result.facts = shader.facts;
  if (result.findings.empty() && result.status != Status::undecided) result.status = shader.status;
  for (const Note& note : shader.notes) add_once(result.notes, note);
  if (result.coverage) {
    result.coverage->sides.vulkan = true;
    std::ranges::copy(shader.coverage.value().outputs,
                      std::back_inserter(result.coverage->outputs));
  }
  if (result.status == Status::unchecked) return;
  std::erase_if(result.notes, [](const Note& note) { return note.kind == NoteKind::no_reference; });
}

void locate_partings(const SimulatedRun& first, std::span<const u32> widths,
                     std::span<Portability> parts) {
  Partings partings(first);
  for (std::size_t i = 0; i < widths.size(); ++i) {
    Variation variation = first.simulation().options.variation;
    variation.width = widths[i];
    partings.locate(variation, parts[i].findings);
  }
}

Simulation at_width(const SimulatedRun& first, u32 width, bool is_first_of_shader) {
  const SimulatorOptions& options = first.simulation().options;
  Variation variation = options.variation;
  variation.width = width;
  Simulation simulation = first.varied(variation);
  simulation.options.holds_limits = options.holds_limits;
  simulation.options.counts_lines = options.counts_lines && is_first_of_shader;
  return simulation;
}

void take_from_width(Result& each, Result& result) {
  if (each.coverage && result.coverage) merge_lines(result.coverage->files, each.coverage->files);
  if (!each.gaps.empty()) {
    add_absence(each.gaps.front(), result);
  } else if (!result.sides.vulkan) {
    adopt_shader(each, result);
  }
}

// Adds the shader's runs at `widths`. They are held to its first run, or else to the kernel.
void add_widths(const SimulatedRun& first, std::span<const u32> widths, Result& result) {
  const bool has_shader = first.run().side(Api::vulkan) != nullptr;
  Snapshot standard =
      snapshot_of(first.plan(), *first.run().side(has_shader ? Api::vulkan : Api::cuda),
                  has_shader ? first.width() : kWarpLanes);
  if (!has_shader) standard.name = "in the kernel";

  std::vector<Portability> parts(widths.size());
  std::vector<Result> results(widths.size());
  run_on_all_cores(widths.size(), [&](std::size_t i) {
    Simulation simulation = at_width(first, widths[i], !has_shader && i == 0);
    simulation.options.counts_written = first.simulation().options.counts_written && !has_shader;
    try {
      const SimulatedRun run(std::move(simulation));
      parts[i] = width_run_of(run.plan(), run.run(), run.width(), standard).part;
      results[i] = run.result();
      const bool is_comparable = std::ranges::none_of(run.plan().buffers, &Buffer::width_dependent);
      const bool passes =
          results[i].status == Status::one_sided || results[i].status == Status::unchecked;
      if (!has_shader && is_comparable && passes && !standard.outputs.empty() &&
          first.run().unjudged_outputs().empty()) {
        results[i].status = results[i].rules.empty() ? Status::identical : Status::equivalent;
      }
    } catch (const Unsupported& cause) {
      results[i].gaps = {{gap_of(cause).kind, fmt::format("Vulkan did not run at {} lanes, {}",
                                                          widths[i], cause.what())}};
    }
  });

  if (has_shader) locate_partings(first, widths, parts);
  for (Result& each : results) take_from_width(each, result);
  if (has_shader) {
    Portability& own = *parts.insert(parts.begin(), {.widths = {first.width()}});
    std::ranges::copy_if(result.findings, std::back_inserter(own.findings),
                         [](const Finding& finding) { return finding.side == Api::vulkan; });
    std::erase_if(result.findings,
                  [](const Finding& finding) { return finding.side == Api::vulkan; });
  }
  const bool kernel_is_wrong = !result.findings.empty();
  std::ranges::move(distinct_findings(parts), std::back_inserter(result.findings));
  const bool is_lesson = variant_of(first.simulation().request).naive && !kernel_is_wrong;
  if (!result.findings.empty()) result.status = is_lesson ? Status::shown : Status::mismatch;
}

void add_kernels_orderings(const SimulatedRun& first, Result& result) {
  if (first.run().side(Api::cuda) == nullptr) return;
  Portability found = vary_orderings(first, Api::cuda);
  if (!found.varied.empty())
    result.notes.push_back(remark("the kernel also ran " + join(found.varied, "; ")));
  for (const std::string& gap : found.not_covered)
    result.notes.push_back(remark("the kernel did not run " + gap));
  std::ranges::move(found.gaps, std::back_inserter(result.gaps));
  if (!found.findings.empty()) result.status = Status::mismatch;
  std::ranges::move(found.findings, std::back_inserter(result.findings));
}

// What the front ends say of the sides that are to run. One that cannot be compiled is left for the
// run to meet.
Inspection inspect_sides(Simulation& simulation) {
  Inspection all;
  for (const Api api : kApis) {
    const bool says_more = api == Api::cuda || !simulation.request.pair.empty();
    if (!simulation.sides[api] || !says_more) continue;
    try {
      const Inspection side = (*simulation.languages)[api].inspect(simulation.planned());
      std::ranges::copy(side.notes, std::back_inserter(all.notes));
      std::ranges::copy(side.refusals, std::back_inserter(all.refusals));
    } catch (const Unsupported&) {
    }
  }
  return all;
}

// A case at each of its lanes. The first run has the kernel, which knows only 32, and the shader
// too if that width is asked for.
class RunsAtLanes {
 public:
  RunsAtLanes(const OpenDevice& opened, const Case& request)
      : opened_(opened), request_(request), simulation_(Simulation::of(opened, request)) {
    for (const Api api : kApis) simulation_.sides[api] &= request.sides[api];
    if (!simulation_.sides.cuda && !simulation_.sides.vulkan)
      simulation_.sides = opened.options().wanted;  // The run then says why it has nothing to do.
    if (opened.system().simulated) {
      simulation_.options.budget = kBudgetWhenAsked;
      simulation_.options.counts_lines = request.counts_lines;
      simulation_.options.traced = request.traced;
    }
    simulation_.options.holds_limits =
        !request.traced && (!request.grading || request.grading->holds_limits);
    widths_ = request.lanes;
    if (widths_.empty() || !simulation_.sides.vulkan) widths_ = {kWarpLanes};
  }

  Result run() {
    const bool has_both_at_once = std::erase(widths_, kWarpLanes) > 0;
    Simulation kernel = simulation_;
    kernel.sides.vulkan = false;
    if (!has_both_at_once) {
      simulation_.sides.cuda = false;
      simulation_.options.variation.width = widths_.front();
    }
    if (auto refused = shown_by_a_limit(opened_, request_, simulation_.planned())) return *refused;
    Inspection code = inspect_sides(simulation_);
    if (!has_both_at_once && kernel.sides.cuda) code.refusals = inspect_sides(kernel).refusals;
    if (auto refused = refused_by_cuda(request_, code)) return *refused;

    const std::optional<Gap> no_kernel = has_both_at_once ? std::nullopt : run_alone(kernel);
    if (!first_) {
      if (!has_both_at_once) widths_.erase(widths_.begin());
      first_ = SimulatedRun::within_budget(simulation_);
    }
    Result result = careful_result(*first_, request_, doubt_.emplace(*first_));
    if (!request_.pair.empty() && !request_.traced) doubt_agreement(*first_, result);
    if (!widths_.empty() && first_->plan().has_work_for(Api::vulkan))
      add_widths(*first_, widths_, result);
    if (request_.varies_orderings) add_kernels_orderings(*first_, result);
    if (no_kernel) add_absence(*no_kernel, result);
    std::ranges::transform(code.notes, std::back_inserter(result.notes), remark);
    if (request_.save_to) save_buffers(request_, first_->run().observed(), result);
    return result;
  }

  // After `run`.
  void hold(const DriverOutput& driver, Result& verdict) {
    if (first_) hold_to_kernel(driver, *first_, *doubt_, verdict);
  }

 private:
  // Returns why the kernel did not run, if it was to.
  std::optional<Gap> run_alone(Simulation kernel) {
    try {
      if (kernel.sides.cuda && !request_.traced && !request_.save_to &&
          kernel.planned().has_work_for(Api::cuda))
        first_ = SimulatedRun::within_budget(std::move(kernel));
      return std::nullopt;
    } catch (const Unsupported& cause) {
      return Gap{gap_of(cause).kind, fmt::format("CUDA did not run: {}", cause.what())};
    }
  }

  const OpenDevice& opened_;
  const Case& request_;
  Simulation simulation_;
  std::vector<u32> widths_;  // that the first run does not have
  std::unique_ptr<SimulatedRun> first_;
  std::optional<FloatDoubt> doubt_;
};

// A side that did not run leaves no verdict, unless the other has a finding.
SimulatedVerdict verdict_of(const Result& result, std::vector<u32> lanes) {
  SimulatedVerdict verdict{result.status,
                           result.reason,
                           result.params,
                           result.facts,
                           result.findings,
                           result.notes,
                           {},
                           result.gaps,
                           std::move(lanes)};
  for (const Api api : kApis) {
    if (result.sides[api]) verdict.printed[api] = result.sides[api]->recording.printed;
  }
  if (result.status == Status::error) {
    verdict.status = Status::skipped;
    if (verdict.gaps.empty()) verdict.gaps.push_back({.text = result.reason});
  }
  const auto is_absence = [](const Note& note) { return note.kind == NoteKind::side_did_not_run; };
  if (result.findings.empty() && std::erase_if(verdict.notes, is_absence) > 0) {
    verdict.status = Status::skipped;
    verdict.reason = join(texts_of(verdict.gaps), "; ");
  }
  return verdict;
}

// Kernel against shader. Nothing, if there is no kernel or no compiler for it.
std::optional<Result> compare_sides(Simulation simulation, std::optional<KernelCheck>& check) {
  const Case request = simulation.request;
  if (!simulation.planned().has_work_for(Api::cuda)) return std::nullopt;
  try {
    const Inspection kernels = simulation.languages->cuda.inspect(simulation.planned());
    if (auto refused = refused_by_cuda(request, kernels); refused && !variant_of(request).naive)
      return refused;
  } catch (const Unsupported& cause) {
    check = KernelCheck{false, cause.what()};
    return std::nullopt;
  }
  const auto run = SimulatedRun::within_budget(std::move(simulation));
  FloatDoubt doubt(*run);
  Result result = careful_result(*run, request, doubt);
  if (result.gaps.empty() && result.findings.empty() && !result.sides.vulkan) {
    result.status = Status::skipped;
    result.reason = "there is no shader to compare with; --device sim runs the kernel alone";
  }
  doubt_agreement(*run, result);
  return result;
}

}  // namespace

Result simulate_case(const OpenDevice& opened, const Case& request) {
  Result result =
      result_or_failure(request, kWarpLanes, [&] { return RunsAtLanes(opened, request).run(); });
  if (result.status == Status::undecided && request.pair.empty()) {
    result.status = Status::unchecked;
    result.notes.push_back(remark("undecided, as " + std::exchange(result.reason, {})));
  }
  return result;
}

Result simulate_beside_device(const OpenDevice& opened, const Case& request,
                              const DriverOutput& driver) {
  Result answer;
  bool has_verdict = true;
  const Result result = result_or_failure(request, kWarpLanes, [&] {
    if (request.pair.empty()) {
      auto compared = compare_sides(Simulation::of(opened, request), answer.kernel_check);
      has_verdict = compared.has_value();
      return std::move(compared).value_or(Result{});
    }
    RunsAtLanes runs(opened, request);
    Result made = runs.run();
    if (made.findings.empty()) runs.hold(driver, answer);
    return made;
  });
  if (!has_verdict) return answer;
  const bool has_lanes = !request.pair.empty() && !request.lanes.empty() && request.sides.vulkan;
  answer.simulated = verdict_of(result, has_lanes ? request.lanes : std::vector{kWarpLanes});
  answer.coverage = result.coverage;
  return answer;
}

}  // namespace lanewise
