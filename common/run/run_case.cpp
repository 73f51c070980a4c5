#include "common/run/run_case.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "common/io/watch.hpp"
#include "common/run/plan_run.hpp"
#include "common/run/save.hpp"
#include "common/run/trial.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

// Only the shader is meant to go wrong: a kernel that does is still a mismatch.
Status naive_status(const PlanRun& run, const Result& result) {
  if (!result.sides.vulkan || run.has_findings(Api::cuda)) return result.status;
  return run.has_findings(Api::vulkan) ? Status::shown : Status::not_shown;
}

// Where no GPU runs a pair's kernel, it is still compiled, and its launches are held to it.
std::optional<Result> check_kernel(const OpenDevice& opened, const Case& request, Plan& plan,
                                   std::optional<KernelCheck>& check) {
  if (!plan.has_work_for(Api::cuda) || !opened.options().wanted.cuda) return {};
  try {
    const Inspection kernels = opened.languages().cuda.inspect(plan);
    check = KernelCheck{true, "", kernels.kernels};
    std::ranges::copy(kernels.notes, std::back_inserter(plan.notes));
    return refused_by_cuda(request, kernels);
  } catch (const Unsupported& cause) {
    check = KernelCheck{false, cause.what()};
    return {};
  }
}

void inspect_shaders(const OpenDevice& opened, Plan& plan) {
  if (!opened.options().wanted.vulkan) return;
  const Inspection shaders = opened.languages().vulkan.inspect(plan);
  std::ranges::copy(shaders.notes, std::back_inserter(plan.notes));
  if (shaders.prints)
    plan.notes.emplace_back(
        "debugPrintfEXT prints nothing on this device; it does with --device sim");
}

// A shader that is for certain widths is not run at another, unless it requires its own.
void keep_to_lanes(const OpenDevice& opened, const Case& request, Plan& plan) {
  const auto& device = opened.system().devices.vulkan;
  if (!device || request.lanes.empty() ||
      std::ranges::count(request.lanes, device->subgroup_size) > 0)
    return;
  const auto takes_any_width = [](const Pass& pass) {
    return pass.vulkan && !pass.vulkan->shader.subgroup_size;
  };
  if (std::ranges::none_of(plan.passes, takes_any_width)) return;
  const std::string reason =
      fmt::format("the shader is for {} lanes, and {} has {}", fmt::join(request.lanes, " or "),
                  device->name, device->subgroup_size);
  if (opened.backend(Api::cuda) == nullptr || !plan.has_work_for(Api::cuda))
    throw Unsupported("{}", reason);
  for (Pass& pass : plan.passes) pass.vulkan.reset();
  plan.notes.push_back("Vulkan did not run: " + reason);
}

// `kernel_check` is set as soon as it is known, so that a case which is then skipped keeps it.
Result attempt(OpenDevice& opened, const Case& request, GapExplainer explain_gap,
               const RunWitness& witness, std::optional<KernelCheck>& kernel_check) {
  const Variant& variant = variant_of(request);
  Plan plan = plan_case(request, opened.device());
  if (auto refused = shown_by_a_limit(opened, request, plan)) return *std::move(refused);
  plan.host_visible = opened.system().host_visible;
  if (!request.pair.empty()) {
    const auto refused = opened.backend(Api::cuda) == nullptr
                             ? check_kernel(opened, request, plan, kernel_check)
                             : std::nullopt;
    inspect_shaders(opened, plan);
    if (refused) return *refused;
    keep_to_lanes(opened, request, plan);
  }
  std::optional<Status> checked_first;
  if (request.timed && variant.timed_plan) {
    Result checked = PlanRun(opened, plan).result();
    if (!checked.findings.empty()) return named(std::move(checked), request);
    checked_first = checked.status;
    plan = further_plan(opened, request, variant.timed_plan);
  }
  PlanRun run(opened, plan);
  if (request.timed) {
    for (const auto& build : variant.controls)
      run.add_control(further_plan(opened, request, build));
    run.time();
  }
  Result result = result_of(opened, request, run);
  if (checked_first && result.findings.empty()) result.status = *checked_first;
  if (explain_gap != nullptr && opened.options().explains_gaps) {
    PerApi<std::vector<KernelStats>> stats;
    for (const ObservedSide& side : run.observed()) stats[side.api] = side.stats;
    explain_gap(opened, plan, stats, result);
  }
  if (witness) witness(plan, run, result);
  if (request.save_to) save_buffers(request, run.observed(), result);
  return result;
}

}  // namespace

Result named(Result result, const Case& request) {
  result.exercise = request.exercise;
  result.variant = request.variant;
  result.pair = request.pair;
  result.params = request.params;
  result.edge = request.edge;
  return result;
}

std::optional<Result> shown_by_a_limit(const OpenDevice& opened, const Case& request,
                                       const Plan& plan) {
  const auto& vulkan = opened.system().devices.vulkan;
  if (!variant_of(request).naive || !vulkan) return std::nullopt;
  try {
    for (const Pass& pass : plan.passes) require_within_limits(*pass.vulkan, *vulkan);
    return std::nullopt;
  } catch (const Unsupported& cause) {
    const Finding finding{.kind = FindingKind::over_limit,
                          .message = fmt::format("Vulkan: {}", cause.what())};
    return named({.status = Status::shown, .findings = {finding}}, request);
  }
}

std::optional<Result> refused_by_cuda(const Case& request, const Inspection& kernels) {
  if (kernels.refusals.empty()) return std::nullopt;
  Result result{.status = Status::mismatch};
  for (const std::string& refusal : kernels.refusals) {
    result.findings.push_back({.kind = FindingKind::over_limit,
                               .message = "CUDA would refuse to launch " + refusal,
                               .side = Api::cuda});
  }
  return named(std::move(result), request);
}

Result result_of(const OpenDevice& opened, const Case& request, const PlanRun& run) {
  const Variant& variant = variant_of(request);
  Result result = run.result();
  if (variant.naive) result.status = naive_status(run, result);
  if (result.status == Status::mismatch || result.status == Status::unchecked) {
    std::ranges::move(run.caveats(), std::back_inserter(result.notes));
  }
  if (result.findings.empty()) {
    const Observation observation{opened.device(), request.params, run.observed()};
    if (variant.facts) result.facts = variant.facts(observation);
    if (variant.picture) result.picture = variant.picture(observation);
  }
  return named(std::move(result), request);
}

Plan further_plan(const OpenDevice& opened, const Case& request,
                  const std::function<void(PlanBuilder&)>& build) {
  PlanBuilder builder(opened.device(), request.params, request.seed);
  build(builder);
  Plan plan = std::move(builder).finish();
  plan.host_visible = opened.system().host_visible;
  return plan;
}

void require_no_validation_messages(OpenDevice& opened) {
  for (const Api api : kApis) {
    if (opened.backend(api) == nullptr) continue;
    const auto messages = opened.backend(api)->take_validation_messages();
    if (!messages.empty())
      throw EnvironmentError("{}'s validation reports:\n{}", title(api), join(messages, "\n"));
  }
}

Result run_case(OpenDevice& opened, const Case& request, GapExplainer explain_gap,
                const RunWitness& witness) {
  std::optional<KernelCheck> kernel_check;
  Result result = result_or_failure(request, opened.device().subgroup_size, [&] {
    Case chosen = request;
    const PerApi<FormTrial> trials = choose_forms(opened, chosen);
    Result made = named(attempt(opened, chosen, explain_gap, witness, kernel_check), request);
    for (const Api api : kApis) {
      if (made.sides[api]) made.sides[api]->forms = trials[api];
    }
    require_no_validation_messages(opened);
    return made;
  });
  result.kernel_check = std::move(kernel_check);
  return result;
}

Result result_or_failure(const Case& request, u32 width, const std::function<Result()>& work) {
  Activity::take();
  try {
    return work();
  } catch (const Unsupported& cause) {
    return named({.status = Status::skipped, .reason = cause.what(), .gaps = {gap_of(cause)}},
                 request);
  } catch (const EnvironmentError& cause) {
    const std::string activity = Activity::take();
    if (activity.empty()) return failed_case(request, cause);
    return failed_case(request, EnvironmentError("it failed{}: {}",
                                                 place_of_failure(activity, width), cause.what()));
  } catch (const Error& cause) {
    return failed_case(request, cause);
  } catch (const std::bad_alloc&) {
    return failed_case(request, EnvironmentError("too little host memory; use a smaller size"));
  }
}

std::string place_of_failure(const std::string& activity, u32 width) {
  return fmt::format("{}{} at {} lanes", activity.empty() ? "" : " in ", activity, width);
}

Result failed_case(const Case& request, const Error& cause) {
  Result result{.status = Status::error, .reason = cause.what(), .error_code = cause.code()};
  if (cause.code() == ExitCode::environment) result.gaps.push_back(gap_of(cause));
  return named(std::move(result), request);
}

}  // namespace lanewise
