#include "verify/variations/simulate_case.hpp"

#include "common/data/parallel.hpp"
#include "common/lists.hpp"
#include "common/run/save.hpp"
#include "common/text.hpp"
#include "verify/variations/float_doubt.hpp"
#include "verify/variations/smaller_case.hpp"
#include "verify/variations/width_run.hpp"

namespace lanewise {
namespace {

constexpr const char* kFloatDoubt = "could come from what a GPU approximates, fuses or cancels";

// The result of a run, with what was left undone, and with no finding that rests on a guess.
Result careful_result(const SimulatedRun& run, const Case& asked) {
  Result result = run.result();
  if (const std::string smaller = changed_params(run.simulation().request, asked);
      !smaller.empty()) {
    result.notes.push_back(remark(
        fmt::format("it was simulated at {}, since its own size is past the budget", smaller)));
  }
  for (const Api api : kApis) {
    if (const auto& refusal = run.run().refusals()[api]) result.gaps.push_back({.text = *refusal});
  }
  if (floats_could_explain(run, result.findings)) {
    result.status = Status::undecided;
    result.reason =
        fmt::format("the difference {}: {}", kFloatDoubt, result.findings.front().message);
    result.findings.clear();
  }
  return result;
}

// For a result that has only the kernel so far.
void adopt_shader(const Result& shader, Result& result) {
  result.sides.vulkan = shader.sides.vulkan;
  result.facts = shader.facts;
  if (result.findings.empty() && result.status != Status::undecided) result.status = shader.status;
  result.notes = shader.notes;
  if (result.status == Status::unchecked) return;
  std::erase_if(result.notes, [](const Note& note) { return note.kind == NoteKind::no_reference; });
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
    Variation variation = first.simulation().options.variation;
    variation.width = widths[i];
    Simulation simulation = first.simulation().varied(variation);
    simulation.options.counts_lines =
        first.simulation().options.counts_lines && !has_shader && i == 0;
    try {
      const SimulatedRun run(std::move(simulation));
      parts[i] = width_run_of(run.plan(), run.run(), run.width(), standard).part;
      results[i] = run.result();
      const bool is_comparable = std::ranges::none_of(run.plan().buffers, &Buffer::width_dependent);
      const bool passes =
          results[i].status == Status::one_sided || results[i].status == Status::unchecked;
      if (!has_shader && is_comparable && passes && !standard.outputs.empty()) {
        results[i].status = results[i].rules.empty() ? Status::identical : Status::equivalent;
      }
    } catch (const Unsupported& cause) {
      results[i].reason = fmt::format("at {} lanes, {}", widths[i], cause.what());
    }
  });

  for (Result& each : results) {
    if (!each.reason.empty()) {
      result.gaps.push_back({.text = each.reason});
      result.notes.push_back(remark("Vulkan did not run " + each.reason));
    } else if (!result.sides.vulkan) {
      adopt_shader(each, result);
    }
  }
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

// The first run has the kernel, which knows only 32 lanes, and the shader too if that is asked for.
Result simulate_at_lanes(const OpenDevice& opened, const Case& request) {
  Simulation simulation = Simulation::of(opened, request);
  simulation.options.budget = kBudgetWhenAsked;
  simulation.options.counts_lines = request.counts_lines;
  simulation.options.traced = request.traced;
  std::vector<u32> widths = request.lanes;
  if (widths.empty() || !simulation.sides.vulkan) widths = {kWarpLanes};

  std::unique_ptr<SimulatedRun> first;
  std::string kernel_refusal;
  if (std::erase(widths, kWarpLanes) == 0) {
    Simulation kernel = simulation;
    kernel.sides.vulkan = false;
    try {
      if (kernel.sides.cuda && !request.traced && !request.save_to &&
          kernel.planned().has_work_for(Api::cuda))
        first = SimulatedRun::within_budget(kernel);
    } catch (const Unsupported& cause) {
      kernel_refusal = cause.what();
    }
    if (!first) {
      simulation.sides.cuda = false;
      simulation.options.variation.width = widths.front();
      widths.erase(widths.begin());
    }
  }
  if (!first) {
    if (auto refused = shown_by_a_limit(opened, request, simulation.planned()))
      return *std::move(refused);
    first = SimulatedRun::within_budget(std::move(simulation));
  }

  Result result = careful_result(*first, request);
  if (!widths.empty() && first->plan().has_work_for(Api::vulkan))
    add_widths(*first, widths, result);
  if (!kernel_refusal.empty()) {
    result.gaps.push_back({.text = kernel_refusal});
    result.notes.push_back(remark("CUDA did not run: " + kernel_refusal));
  }
  if (result.status == Status::undecided) {
    result.status = Status::unchecked;
    result.gaps.push_back({GapKind::undecided, result.reason});
    result.notes.push_back(remark("undecided, as " + std::exchange(result.reason, {})));
  }
  if (request.save_to) save_buffers(request, first->run().observed(), result);
  return result;
}

SimulatedVerdict verdict_of(Result result) {
  SimulatedVerdict verdict{result.status, result.reason,   result.params,
                           result.facts,  result.findings, result.notes};
  for (const Api api : kApis) {
    if (result.sides[api]) verdict.printed[api] = result.sides[api]->recording.printed;
  }
  if (result.status == Status::error) verdict.status = Status::skipped;
  return verdict;
}

Result compare_sides(Simulation simulation) {
  const Case request = simulation.request;
  const auto run = SimulatedRun::within_budget(std::move(simulation));
  Result result = careful_result(*run, request);
  if (!result.findings.empty() || result.status == Status::undecided) return result;

  if (!result.sides.cuda || !result.sides.vulkan || result.status == Status::unchecked) {
    result.reason = !result.gaps.empty() ? join(texts_of(result.gaps), "; ")
                    : result.sides.vulkan
                        ? "no buffer is an output"
                        : "there is no shader to compare with; --device sim runs the kernel alone";
    result.status = Status::skipped;
    std::erase_if(result.notes,
                  [](const Note& note) { return note.kind == NoteKind::side_did_not_run; });
  } else if (approximation_could_break(*run)) {
    result.status = Status::undecided;
    result.reason = fmt::format("the sides agree here, but a difference {}", kFloatDoubt);
  }
  return result;
}

}  // namespace

Result simulate_case(const OpenDevice& opened, const Case& request) {
  return result_or_failure(request, kWarpLanes, [&] { return simulate_at_lanes(opened, request); });
}

Result simulate_both_sides(const OpenDevice& opened, const Case& request) {
  Result answer;
  bool has_verdict = true;
  Result result = result_or_failure(request, kWarpLanes, [&] {
    Simulation simulation = Simulation::of(opened, request);
    has_verdict = simulation.planned().has_work_for(Api::cuda);
    try {
      if (has_verdict) opened.languages().cuda.inspect(simulation.planned());
    } catch (const Unsupported& cause) {
      answer.kernel_check = KernelCheck{false, cause.what()};
      has_verdict = false;
    }
    return has_verdict ? compare_sides(std::move(simulation)) : Result{};
  });
  if (has_verdict) answer.simulated = verdict_of(std::move(result));
  return answer;
}

}  // namespace lanewise
