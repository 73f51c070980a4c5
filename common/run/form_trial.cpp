#include "common/run/form_trial.hpp"

#include "common/check/checked_workload.hpp"
#include "common/run/run_case.hpp"

namespace lanewise {
namespace {

// The winner is checked afterwards, as if it had been asked for.
double time_form(OpenDevice& opened, Case request, Api api, const std::string& form) {
  const Variant& variant = variant_of(request);
  request.params = with(request.params, {{form_param(api), form}});
  const Plan plan =
      further_plan(opened, request, variant.timed_plan ? variant.timed_plan : variant.plan);
  CheckedWorkload loaded(form, plan.buffers, opened.backend(api)->prepare(plan));
  loaded.before_timing();
  return opened.time_trial({api, &loaded.workload()});
}

}  // namespace

PerApi<FormTrial> try_forms(OpenDevice& opened, const Case& request) {
  PerApi<FormTrial> trials;
  if (!request.timed || variant_of(request).forms.empty()) return trials;
  for (const Api api : kApis) {
    if (opened.backend(api) == nullptr ||
        *find(request.params, form_param(api)) != Value(kFastestForm))
      continue;
    for (const std::string& form : variant_of(request).forms) {
      try {
        trials[api].add(form, time_form(opened, request, api, form));
      } catch (const Unsupported&) {
        continue;  // If all are, the case itself is skipped, with the reason.
      }
    }
  }
  return trials;
}

Case in_fastest_forms(Case request, const PerApi<FormTrial>& trials) {
  for (const Api api : kApis) {
    if (!trials[api].fastest.empty())
      request.params = with(request.params, {{form_param(api), trials[api].fastest}});
  }
  return request;
}

}  // namespace lanewise
