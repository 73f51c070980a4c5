#include "verify/variations/simulated_run.hpp"

#include <mutex>

#include "common/check/profile.hpp"
#include "verify/variations/as_written.hpp"
#include "verify/variations/smaller_case.hpp"
#include "verify/variations/width_run.hpp"

namespace lanewise {
namespace {

OpenDevice open(const Languages& languages, const Simulation& simulation) {
  return {languages, {.wanted = simulation.sides}, simulation.options};
}

Languages languages_for(const Simulation& simulation) {
  Languages languages = *simulation.languages;
  // A traced kernel is compiled with -G as it is.
  if (simulation.budget_as_written && !simulation.options.traced) {
    languages.cuda.simulator =
        also_as_written(languages.cuda.simulator, *simulation.budget_as_written);
  }
  return languages;
}

constexpr int kTries = 4;  // of smaller sizes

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
  return {
      .languages = &opened.languages(),
      .request = request,
      .sides = opened.options().wanted,
      .options = {.variation = {.seed = request.seed},
                  .budget = !request.pair.empty() ? kBudgetOfAPair
                            : request.timed       ? kBudgetBesideTiming
                                                  : kBudgetOfAnExercise,
                  .robust_buffers = opened.options().robust_buffers,
                  .idioms_are_findings = request.idioms_are_findings,
                  // What is saved, or is a teacher's answer, must be whole.
                  .samples_blocks = !request.pair.empty() && !request.save_to && !request.grading,
                  .covers_lines = !request.pair.empty(),
                  .counts_written = !request.pair.empty()},
      .budget_as_written = request.pair.empty() ? 0
                           : request.grading    ? kBudgetOfAPair
                                                : kBudgetAsWritten};
}

const Plan& Simulation::planned() {
  static std::mutex one_at_a_time;  // A user's reference command may not bear a twin beside it.
  if (plan) return *plan;
  std::unique_lock lock(one_at_a_time, std::defer_lock);
  if (request.run_reference) lock.lock();
  const Device device = open(*languages, *this).device();
  if (!request.tuned.empty()) retune(request, device);
  plan = std::make_shared<Plan>(
      plan_case(request, plans_for_any_device ? portable_view(device) : device));
  return *plan;
}

Simulation SimulatedRun::varied(const Variation& variation, Api api) const {
  constexpr u64 kRoom = 16;
  Simulation other = simulation_;
  other.sides = {.cuda = api == Api::cuda, .vulkan = api == Api::vulkan};
  other.budget_as_written = 0;
  other.options.variation = variation;
  other.options.budget *= kRoom;
  other.options.counts_lines = other.options.counts_written = other.options.holds_limits = false;
  other.options.traced.reset();
  if (sample() != nullptr) other.options.most_blocks = sample()->blocks_run;
  if (variation.width != simulation_.options.variation.width) other.plan.reset();
  return other;
}

SimulatedRun::SimulatedRun(Simulation wanted)
    : simulation_(std::move(wanted)),
      languages_(languages_for(simulation_)),
      opened_(open(languages_, simulation_)),
      run_(opened_, simulation_.planned()) {
  if (simulation_.request.pair.empty()) run_.require_within_budget();
}

// A loop that never ends is past every budget, so later tries get less.
std::unique_ptr<SimulatedRun> SimulatedRun::within_budget(Simulation wanted) {
  if (!wanted.request.pair.empty()) return std::make_unique<SimulatedRun>(std::move(wanted));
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

std::unique_ptr<SimulatedRun> SimulatedRun::small_enough_to_judge() const {
  std::unique_ptr<SimulatedRun> last;
  for (int tried = 0; tried <= kTries; ++tried) {
    const SimulatedRun& before = last ? *last : *this;
    if (before.run_.unjudged_outputs().empty()) return last;
    const Insight& part = *before.sample();
    const auto smaller = smaller_case(
        before.simulation_.request,
        static_cast<double>(part.blocks) / static_cast<double>(std::max<u64>(part.blocks_run, 1)));
    if (!smaller) break;
    Simulation next = simulation_;
    next.request = *smaller;
    next.plan.reset();
    last = std::make_unique<SimulatedRun>(std::move(next));
  }
  return nullptr;
}

const Insight* SimulatedRun::sample() const {
  const Insight* least = nullptr;
  for (const Api api : kApis) {
    const Insight* side = insight(api);
    if (side == nullptr || !side->is_sample()) continue;
    if (least == nullptr || side->blocks_run < least->blocks_run) least = side;
  }
  return least;
}

const Insight* SimulatedRun::insight(Api api) const {
  return run_.side(api) == nullptr ? nullptr : run_.side(api)->workload().insight();
}

u32 SimulatedRun::width() const {
  return required_width(plan()).value_or(simulation_.options.variation.width);
}

}  // namespace lanewise
