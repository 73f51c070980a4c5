#pragma once

#include "common/plan/case.hpp"
#include "common/result/result.hpp"
#include "common/run/plan_run.hpp"
#include "common/run/variant.hpp"

namespace lanewise {

// Adds what might explain the gap between the sides' times. `stats` has an entry for each launch.
using GapExplainer = void (*)(const OpenDevice& opened, const Plan& plan,
                              const PerApi<std::vector<KernelStats>>& stats, Result& result);

// Builds one of the variant's other plans: a control, or the one that is timed.
Plan further_plan(const OpenDevice& opened, const Case& request,
                  const std::function<void(PlanBuilder&)>& build);

// Is shown the run of a case, while its buffers last.
using RunWitness = std::function<void(const Plan& plan, const PlanRun& run, const Result& result)>;

// Plans, checks, times and saves one case. A failure becomes its result.
Result run_case(OpenDevice& opened, const Case& request, GapExplainer explain_gap = nullptr,
                const RunWitness& witness = {});

// Its parts, for the simulator. The first gives the result of a naive port that the device refuses.
std::optional<Result> shown_by_a_limit(const OpenDevice& opened, const Case& request,
                                       const Plan& plan);
// Nothing, unless CUDA would refuse a launch of the kernels that were inspected.
std::optional<Result> refused_by_cuda(const Case& request, const Inspection& kernels);
Result result_of(const OpenDevice& opened, const Case& request, const PlanRun& run);
Result result_or_failure(const Case& request, u32 width, const std::function<Result()>& work);
Result named(Result result, const Case& request);

// Throws EnvironmentError with any that have come since the last call.
void require_no_validation_messages(OpenDevice& opened);

// " in pass 2 (scan.comp) at 8 lanes", from the name of an Activity or none.
std::string place_of_failure(const std::string& activity, u32 width);

// The result of a case that did not run.
Result failed_case(const Case& request, const Error& cause);

}  // namespace lanewise
