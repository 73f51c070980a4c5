#include "verify/variations/simulated_run.hpp"

#include <mutex>

#include "common/check/profile.hpp"
#include "verify/variations/smaller_case.hpp"
#include "verify/variations/width_run.hpp"

namespace lanewise {
namespace {

OpenDevice open(const Simulation& simulation) {
  return {*simulation.languages, {.wanted = simulation.sides}, simulation.options};
}

// A tuning for one width may not fit another.
void retune(Case& request, Device device) {
  device.max_shared_bytes = Profile::named("desktop").limits.at("maxComputeSharedMemorySize");
  Settings params;
  for (const Param& param : variant_of(request).params) {
    Value value = *find(request.params, param.name);
    if (request.tuned.contains(param.name))
      value = param.fit ? param.fit(params, device) : param.defaults(device).front();
    params.push_back({param.name, value});
  }
  request.params = params;
}

}  // namespace

Simulation Simulation::of(const OpenDevice& opened, const Case& request) {
  return {.languages = &opened.languages(),
          .request = request,
          .sides = opened.options().wanted,
          .options = {.variation = {.seed = request.seed},
                      .budget = !request.pair.empty() ? kBudgetOfAPair
                                : request.timed       ? kBudgetBesideTiming
                                                      : kBudgetOfAnExercise,
                      .robust_buffers = opened.options().robust_buffers}};
}

const Plan& Simulation::planned() {
  static std::mutex one_at_a_time;  // A user's reference command may not bear a twin beside it.
  if (plan) return *plan;
  std::unique_lock lock(one_at_a_time, std::defer_lock);
  if (request.run_reference) lock.lock();
  const Device device = open(*this).device();
  if (!request.tuned.empty()) retune(request, device);
  plan = std::make_shared<Plan>(
      plan_case(request, plans_for_any_device ? portable_view(device) : device));
  return *plan;
}

Simulation Simulation::varied(const Variation& variation) const {
  constexpr u64 kRoom = 16;
  Simulation other = *this;
  other.sides = {.cuda = false, .vulkan = true};
  other.options.variation = variation;
  other.options.budget *= kRoom;
  other.options.counts_lines = false;
  other.options.traced.reset();
  if (variation.width != options.variation.width) other.plan.reset();
  return other;
}

SimulatedRun::SimulatedRun(Simulation wanted)
    : simulation_(std::move(wanted)),
      opened_(open(simulation_)),
      run_(opened_, simulation_.planned()) {}

// A loop that never ends is past every budget, so later tries get less.
std::unique_ptr<SimulatedRun> SimulatedRun::within_budget(Simulation wanted) {
  constexpr int kTries = 4;
  for (int tried = 1;; ++tried) {
    try {
      return std::make_unique<SimulatedRun>(wanted);
    } catch (const OverBudget& over) {
      const double cut = wanted.options.budget > kBudgetOfAnExercise ? 4 : 1;
      const auto smaller = smaller_case(wanted.request, over.factor * cut * tried);
      if (smaller && tried < kTries) {
        wanted.request = *smaller;
        wanted.options.budget /= static_cast<u64>(cut);
        wanted.plan.reset();
      } else if (wanted.options.budget == kBudgetBesideTiming) {
        wanted.options.budget = kBudgetOfAnExercise;
      } else {
        throw;
      }
    }
  }
}

const Insight* SimulatedRun::insight(Api api) const {
  return run_.side(api) == nullptr ? nullptr : run_.side(api)->workload().insight();
}

u32 SimulatedRun::width() const {
  return required_width(plan()).value_or(simulation_.options.variation.width);
}

}  // namespace lanewise
