#include "common/run/plan_run.hpp"

#include <algorithm>

#include "common/data/parallel.hpp"
#include "common/plan/residency.hpp"
#include "common/run/diagnose.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

std::vector<std::string> unreferenced_outputs(const Plan& plan) {
  std::vector<std::string> names;
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.role != Role::output || buffer.expected) continue;
    if (!std::holds_alternative<Invariant>(buffer.rule.test)) names.push_back(buffer.name);
  }
  return names;
}

// Asks the simulator whether a subgroup loops that often. Of a large plan it runs the first blocks.
bool may_loop(const OpenDevice& opened, const Plan& plan, u64 iterations) {
  const auto simulator = opened.languages().vulkan.simulator(
      {.variation = {.width = opened.device().subgroup_size}, .budget = u64{1} << 31});
  std::optional<CheckedWorkload> checked;
  try {
    checked.emplace("", plan.buffers, simulator->prepare(plan)).check(1);
  } catch (const OverBudget&) {
    if (!checked) return true;
  } catch (const Unsupported&) {
    return true;
  }
  return checked->workload().insight()->most_iterations >= iterations;
}

}  // namespace

PlanRun::PlanRun(OpenDevice& opened, const Plan& plan) : opened_(opened), plan_(plan) {
  std::ranges::transform(plan.notes, std::back_inserter(notes_), remark);
  enter_sides();
  enter_baseline();
  if (!opened.system().simulated) {
    sides_.front().checked.check(plan_.runs);
    if (sides_.size() > 1) sides_.back().checked.check(plan_.runs, &sides_.front().checked);
  }
  if (sides_.size() > 1) sides_.back().checked.check_against(sides_.front().checked);
  if (baseline_) baseline_->checked.check(plan_.runs);
  for (const Participant& side : sides_) {
    std::ranges::move(side.checked.workload().notes(), std::back_inserter(notes_));
  }
}

// Simulated sides run at the same time, and only running shows whether the simulator covers one.
void PlanRun::enter_sides() {
  PerApi<std::optional<Participant>> entered;
  const auto enter = [&](std::size_t side) { enter_side(kApis[side], entered[kApis[side]]); };
  if (opened_.system().simulated) {
    run_on_all_cores(kApis.size(), enter);
  } else {
    for (std::size_t side = 0; side < kApis.size(); ++side) enter(side);
  }

  std::string refusal = "it has no pass to run";
  for (const Api api : kApis) {
    if (entered[api]) sides_.push_back(*std::move(entered[api]));
    if (refusals_[api])
      notes_.push_back({NoteKind::side_did_not_run,
                        fmt::format("{} did not run: {}", title(api), refusals_[api]->text)});
    if (plan_.has_work_for(api) && opened_.backend(api) == nullptr) {
      refusal = fmt::format("it has only a {} side, which cannot run: {}", title(api),
                            *opened_.system().not_run[api]);
    }
  }
  if (!sides_.empty()) return;
  require_within_budget();
  throw Unsupported("{}",
                    refusals_.vulkan.value_or(refusals_.cuda.value_or(Gap{.text = refusal})).text);
}

void PlanRun::require_within_budget() const {
  for (const Api api : kApis) {
    if (over_budget_[api]) throw OverBudget(*over_budget_[api]);
  }
}

void PlanRun::enter_side(Api api, std::optional<Participant>& entered) {
  if (opened_.backend(api) == nullptr || !plan_.has_work_for(api)) return;
  try {
    entered = {api, {std::string(title(api)), plan_.buffers, opened_.backend(api)->prepare(plan_)}};
    if (opened_.system().simulated) entered->checked.check(plan_.runs);
  } catch (const Unsupported& cause) {
    entered.reset();
    refusals_[api] = gap_of(cause);
    if (const auto* over = dynamic_cast<const OverBudget*>(&cause)) over_budget_[api] = *over;
  }
}

const CheckedWorkload* PlanRun::side(Api api) const {
  const auto found = std::ranges::find(sides_, api, &Participant::api);
  return found == sides_.end() ? nullptr : &found->checked;
}

void PlanRun::enter_baseline() {
  for (const Participant& side : sides_) {
    if (!plan_.baseline || baseline_) return;
    try {
      auto prepared = opened_.backend(side.api)->prepare_baseline(*plan_.baseline);
      if (!prepared) continue;
      library_ = std::move(*prepared);
      baseline_ = {side.api,
                   {library_.name, plan_.baseline->buffers, std::move(library_.workload)}};
    } catch (const Unsupported& cause) {
      notes_.push_back(remark(fmt::format("the baseline did not run: {}", cause.what())));
    }
  }
}

void PlanRun::choose_baseline_form() {
  if (!baseline_ || library_.forms.size() < 2) return;
  Workload& workload = baseline_->checked.workload();
  for (std::size_t form = 0; form < library_.forms.size(); ++form) {
    library_.choose(form);
    baseline_forms_.add(library_.forms[form], opened_.time_trial({baseline_->api, &workload}));
  }
  library_.choose(std::ranges::find(library_.forms, baseline_forms_.fastest) -
                  library_.forms.begin());
}

void PlanRun::add_control(Plan plan) {
  const Plan& kept = control_plans_.emplace_back(std::move(plan));
  for (const Participant& side : sides_) {
    const std::string name = fmt::format("{}, control {}", title(side.api), control_plans_.size());
    controls_.push_back({side.api, {name, kept.buffers, opened_.backend(side.api)->prepare(kept)}});
    controls_.back().checked.check(kept.runs);
  }
}

void PlanRun::time() {
  if (has_findings()) return;
  choose_baseline_form();
  std::vector<Participant*> participants;
  participants.reserve(sides_.size());
  for (Participant& side : sides_) participants.push_back(&side);
  if (baseline_) participants.push_back(&*baseline_);
  for (Participant& control : controls_) participants.push_back(&control);
  std::ranges::stable_sort(participants, {},
                           &Participant::api);  // A switch between the APIs takes time.

  std::vector<OpenDevice::TimedWorkload> timed;
  for (Participant* participant : participants) {
    participant->checked.before_timing();
    timed.push_back({participant->api, &participant->checked.workload()});
  }
  opened_.take_disturbances();
  std::vector<Rounds> rounds = opened_.race(timed);
  disturbances_ = opened_.take_disturbances();
  for (std::size_t i = 0; i < participants.size(); ++i) {
    const bool is_side =
        std::ranges::any_of(sides_, [&](Participant& side) { return &side == participants[i]; });
    if (is_side) participants[i]->passes = time_passes(*participants[i], rounds[i]);
  }
  for (Participant* participant : participants) participant->checked.after_timing();
  if (has_findings()) return;
  for (std::size_t i = 0; i < participants.size(); ++i)
    participants[i]->rounds = std::move(rounds[i]);
}

// In runs of their own, because reading the clock between passes takes time too.
std::vector<PassTime> PlanRun::time_passes(const Participant& side, const Rounds& whole) const {
  constexpr std::size_t kMostSamples = 31;
  std::vector<PassTime> passes;
  std::vector<std::size_t> splits;
  std::size_t launches = 0;
  for (const Pass& pass : plan_.passes) {
    const auto& launch = pass[side.api];
    if (!launch || launch->pass == 0) continue;
    if (passes.empty() || passes.back().pass != launch->pass) {
      if (launches > 0) splits.push_back(launches);
      passes.push_back({launch->pass, launch->code.entry});
    }
    ++launches;
  }
  const Summary total = summarise(whole);
  const std::vector<double> medians =
      splits.empty() ? std::vector{total.median_us}
                     : opened_.time_parts({side.api, &side.checked.workload()}, splits,
                                          std::min(total.samples, kMostSamples));
  for (std::size_t p = 0; p < passes.size(); ++p) passes[p].median_us = medians[p];
  return passes;
}

std::vector<Note> PlanRun::caveats() const {
  std::vector<Note> notes;
  for (const Participant& side : sides_) {
    const Device& probed = *opened_.system().devices[side.api];
    for (const KnownFault& fault : opened_.backend(side.api)->known_faults(plan_, probed)) {
      if (fault.loop_iterations && !may_loop(opened_, plan_, *fault.loop_iterations)) continue;
      notes.push_back({NoteKind::driver_fault,
                       "a fault of the driver could explain this result: " + fault.text});
    }
  }
  return notes;
}

Result PlanRun::result() const {
  Result result{.rules = loose_rules(), .findings = findings(), .notes = notes_};
  result.status = result.findings.empty() ? passing_status() : Status::mismatch;
  if (result.status == Status::unchecked) {
    const std::vector<std::string> names = unreferenced_outputs(plan_);
    result.notes.push_back(
        {NoteKind::no_reference, names.empty() ? "no buffer is an output, so nothing was compared"
                                               : "there is no reference for " + join(names)});
  }

  for (const Api api : kApis) {
    if (!refusals_[api]) continue;
    result.gaps.push_back({refusals_[api]->kind,
                           fmt::format("{} did not run: {}", title(api), refusals_[api]->text)});
  }
  result.coverage = coverage();

  for (const Participant& side : sides_) result.sides[side.api] = side_result(side);
  if (sides_.size() > 1 && sides_.front().rounds) {
    result.ratio = ratio_of_medians(*sides_.back().rounds, *sides_.front().rounds);
  }
  if (baseline_) result.baseline = baseline_result();
  result.disturbances = disturbances_;
  return result;
}

std::vector<ObservedSide> PlanRun::observed() const {
  std::vector<ObservedSide> observed;
  for (const Participant& side : sides_) {
    observed.push_back({side.api, plan_.buffers, side.checked.runs(), stats(side)});
    if (!side.rounds) continue;
    observed.back().median_us = summarise(*side.rounds).median_us;
    observed.back().samples.push_back(*side.rounds);
    for (const Participant& control : controls_) {
      if (control.api == side.api) observed.back().samples.push_back(*control.rounds);
    }
  }
  return observed;
}

std::vector<KernelStats> PlanRun::stats(const Participant& side) const {
  std::vector<KernelStats> all = side.checked.workload().stats();
  const std::optional<SmLimits> limits =
      opened_.system().simulated ? kH100 : opened_.device().sm_limits;
  auto next = all.begin();
  for (const Pass& pass : plan_.passes) {
    if (!pass[side.api]) continue;
    KernelStats& kernel = *next++;
    if (limits) add_occupancy(*limits, pass[side.api]->block.volume(), kernel);
  }
  return all;
}

bool PlanRun::has_findings() const {
  const auto failed = [](const Participant& participant) {
    return !participant.checked.findings().empty();
  };
  return std::ranges::any_of(sides_, failed) || std::ranges::any_of(controls_, failed) ||
         (baseline_ && failed(*baseline_));
}

bool PlanRun::has_findings(Api api) const {
  return std::ranges::any_of(sides_, [&](const Participant& side) {
    return side.api == api && !side.checked.findings().empty();
  });
}

std::vector<Finding> PlanRun::findings() const {
  std::vector<Finding> all;
  const auto add = [&](const Participant& participant) {
    std::ranges::copy(participant.checked.findings(), std::back_inserter(all));
  };
  const PerApi<const CheckedWorkload*> checked_sides{side(Api::cuda), side(Api::vulkan)};
  for (const Participant& side : sides_) {
    for (const Finding& finding : side.checked.findings())
      all.push_back(
          explained(finding, plan_, checked_sides, side.api, opened_.device().subgroup_size));
  }
  if (baseline_) add(*baseline_);
  std::ranges::for_each(controls_, add);
  return all;
}

std::optional<Finding> PlanRun::difference(Api api, std::size_t buffer,
                                           const ElementFilter& excused) const {
  const auto found = side(api)->difference(buffer, side(Api::cuda), excused);
  if (!found) return std::nullopt;
  return explained(*found, plan_, {side(Api::cuda), side(Api::vulkan)}, api,
                   opened_.device().subgroup_size, excused);
}

std::vector<std::string> PlanRun::unjudged_outputs() const {
  std::vector<std::string> names;
  for (std::size_t b = 0; b < plan_.buffers.size(); ++b) {
    const Buffer& buffer = plan_.buffers[b];
    if (buffer.role != Role::output || buffer.count == 0) continue;
    const auto is_unjudged = [&](const Participant& one) {
      const Excerpt judged = one.checked.output(b).shared_with(
          buffer.expected ? one.checked.output(b) : sides_.front().checked.output(b));
      return judged.is_sample() && judged.data()->empty();
    };
    if (std::ranges::any_of(sides_, is_unjudged)) names.push_back(buffer.name);
  }
  return names;
}

std::optional<Coverage> PlanRun::coverage() const {
  if (!opened_.system().simulated) return std::nullopt;
  const auto share = [](u64 run, u64 blocks) {
    return blocks == 0 ? 2 : static_cast<double>(run) / static_cast<double>(blocks);
  };
  Coverage least;
  for (const Participant& side : sides_) {
    const Insight& insight = *side.checked.workload().insight();
    least.sides[side.api] = true;
    least.blocks_run_as_written += insight.blocks_run_as_written;
    merge_lines(least.files, insight.lines);
    std::ranges::copy(insight.written, std::back_inserter(least.outputs));
    if (share(insight.blocks_run, insight.blocks) >= share(least.blocks_run, least.blocks))
      continue;
    least.blocks = insight.blocks;
    least.blocks_run = insight.blocks_run;
  }
  return least;
}

std::vector<LooseRule> PlanRun::loose_rules() const {
  std::vector<LooseRule> rules;
  for (std::size_t b = 0; b < plan_.buffers.size(); ++b) {
    const Buffer& buffer = plan_.buffers[b];
    if (buffer.role != Role::output || buffer.rule.is_exact()) continue;
    std::vector<Excerpt> versions;
    if (buffer.expected) versions.emplace_back(buffer.expected);
    double worst = 0;
    for (const Participant& side : sides_) {
      const Excerpt& own = side.checked.output(b);
      for (const Excerpt& other : versions) {
        worst = std::max(worst, worst_difference(buffer.type, *own.shared_with(other).data(),
                                                 *other.shared_with(own).data(), buffer.rule));
      }
      versions.push_back(own);
    }
    rules.push_back({buffer.name, describe(buffer.rule, buffer.type), buffer.rule.reason, worst});
  }
  return rules;
}

Status PlanRun::passing_status() const {
  bool any_output = false;
  bool all_exact = true;
  for (const Buffer& buffer : plan_.buffers) {
    if (buffer.role != Role::output) continue;
    any_output = true;
    all_exact = all_exact && buffer.rule.is_exact();
  }
  if (!any_output) return Status::unchecked;
  if (sides_.size() > 1) return all_exact ? Status::identical : Status::equivalent;
  return unreferenced_outputs(plan_).empty() ? Status::one_sided : Status::unchecked;
}

SideResult PlanRun::side_result(const Participant& side) const {
  SideResult result{.kernels = stats(side)};
  result.kernels.erase(std::unique(result.kernels.begin(), result.kernels.end()),
                       result.kernels.end());
  if (const Insight* insight = side.checked.workload().insight())
    result.recording = insight->recording;
  std::erase_if(result.recording.lines,
                [](const LineCounts& line) { return line.instructions == 0; });
  if (!side.rounds) return result;
  result.time = summarise(*side.rounds);
  result.passes = side.passes;
  if (plan_.bytes_moved) {
    result.gb_per_s = static_cast<double>(*plan_.bytes_moved) / result.time->median_us / 1000;
  }
  return result;
}

BaselineResult PlanRun::baseline_result() const {
  BaselineResult result{library_.name, library_.build};
  if (!baseline_->rounds) return result;
  result.time = summarise(*baseline_->rounds);
  result.forms = baseline_forms_;
  for (const Participant& side : sides_)
    result.speedup[side.api] = ratio_of_medians(*baseline_->rounds, *side.rounds);
  return result;
}

}  // namespace lanewise
