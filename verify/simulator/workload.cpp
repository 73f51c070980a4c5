#include "verify/simulator/workload.hpp"

#include "common/error.hpp"
#include "common/io/host_memory.hpp"
#include "common/lists.hpp"
#include "simulator/detectors/barriers.hpp"
#include "simulator/detectors/bounds.hpp"
#include "simulator/detectors/progress.hpp"
#include "simulator/detectors/races.hpp"
#include "simulator/detectors/rules.hpp"
#include "simulator/views/counter.hpp"
#include "simulator/views/printer.hpp"
#include "simulator/views/tracer.hpp"

namespace lanewise::sim {
namespace {

// Notes what a real device must be spared.
class DangerWatch final : public Observer {
 public:
  explicit DangerWatch(bool& is_unsafe) : is_unsafe_(is_unsafe) {}

  void strayed(const StrayEvent& /*event*/) override { is_unsafe_ = true; }
  void used_undefined(const Step& /*step*/, u32 /*lane*/, Use use,
                      const Origin& /*origin*/) override {
    is_unsafe_ = is_unsafe_ || use != Use::branch;
  }
  void missed_lanes(const Step& /*step*/, Lanes /*missing*/) override { is_unsafe_ = true; }
  void missed_threads(std::span<const Step> /*steps*/) override { is_unsafe_ = true; }
  void broke_rule(const Step& /*step*/, Lanes /*at_fault*/) override { is_unsafe_ = true; }
  void trapped(const Step& /*step*/) override { is_unsafe_ = true; }
  void hung(const Step& /*step*/, bool /*others_wait_to_start*/) override { is_unsafe_ = true; }

 private:
  bool& is_unsafe_;
};

// Ends a run that only asks whether there is a race.
class StopAtARace final : public Observer {
 public:
  explicit StopAtARace(const Findings& findings) : findings_(findings) {}

  void accessed(const AccessEvent& /*event*/) override {
    if (findings_.has_race()) throw Unsupported("there is a race");
  }

 private:
  const Findings& findings_;
};

}  // namespace

SimulatedWorkload::SimulatedWorkload(Api api, const Device& device, const SimulatorOptions& options,
                                     const Plan& plan)
    : device_(device),
      options_(options),
      buffers_(plan.buffers),
      passes_(plan.passes),
      launcher_(api == Api::cuda ? make_kernel_launcher(options_)
                                 : make_shader_launcher(options_)) {
  for (const Pass& pass : plan.passes) {
    if (pass[api]) require_within_limits(*pass[api], device);
  }
  require_within_budget(api, plan);
  for (const Buffer& buffer : buffers_) memories_.emplace_back(buffer.bytes());
  for (const Pass& pass : plan.passes) {
    if (pass[api]) add_stage(*pass[api]);
  }
}

void SimulatedWorkload::require_within_budget(Api api, const Plan& plan) const {
  constexpr double kLeastWorkOfAThread = 16;
  constexpr u64 kWithShadows = 6;  // of a buffer that is written
  if (buffers_.size() >= kMostRanges)
    throw Unsupported("the simulator takes fewer than {} buffers", kMostRanges);
  double work = 0;
  for (const Pass& pass : plan.passes) {
    if (!pass[api]) continue;
    work += kLeastWorkOfAThread * static_cast<double>(pass[api]->grid.volume()) *
            static_cast<double>(pass[api]->block.volume());
  }
  if (work > static_cast<double>(options_.budget))
    throw OverBudget(4 * work / static_cast<double>(options_.budget));
  u64 bytes = 0;
  for (const Buffer& buffer : buffers_)
    bytes += buffer.bytes() * (buffer.role == Role::input ? 2 : kWithShadows);
  try {
    require_host_memory(bytes);
  } catch (const EnvironmentError&) {
    throw OverBudget(8);
  }
}

void SimulatedWorkload::add_stage(const Launch& launch) {
  Stage& stage = stages_.emplace_back();
  Grid& grid = stage.grid = {.blocks = launch.grid,
                             .block = launch.block,
                             .shared_bytes = launch.shared_bytes,
                             .buffers = buffers_};
  for (u32 b = 0; b < buffers_.size(); ++b) {
    grid.buffer_windows.push_back(
        {&memories_[b].storage(), 0, buffers_[b].bytes(), Space::buffer, b, b});
  }
  launcher_->prepare(launch, stage);
  for (const Region& region : grid.program->regions) {
    if (region.argument != kNone) grid.arguments.at(region.argument).space = region.space;
  }
  insight_.has_float_choices |= grid.program->has_float_choices;
  insight_.uses_subgroups |= grid.program->uses_subgroups;
  insight_.uses_subgroups_in_switch |= grid.program->uses_subgroups_in_switch;
  insight_.uses_matrices |= grid.program->uses_matrices;
}

std::vector<Finding> SimulatedWorkload::run() {
  if (std::exchange(has_run_, true)) {
    Schedule& schedule = options_.variation.schedule;
    schedule = schedule == Schedule::forward ? Schedule::roughly_forward : Schedule::forward;
    return run_with({});
  }

  Printer printer;
  LineCounter counter;
  Tracer tracer(options_.traced.value_or(TracedWarp{}));
  std::vector<Observer*> views{&printer};
  if (options_.counts_lines) views.push_back(&counter);
  if (options_.traced) views.push_back(&tracer);
  std::vector<Finding> findings = run_with(views);
  insight_.recording = {printer.lines(), counter.lines(), tracer.steps()};
  if (tracer.was_cut_short())
    notes_.push_back(remark(fmt::format("the trace stops after {} steps", Tracer::kMostSteps)));
  return findings;
}

std::vector<Finding> SimulatedWorkload::run_with(std::vector<Observer*> observers) {
  Findings findings;
  RaceCheck races(findings, options_.equal_writes_race);
  UndefinedCheck undefined(findings);
  BoundsCheck bounds(findings);
  BarrierCheck barriers(findings);
  ProgressCheck progress(findings);
  RuleCheck rules(findings);
  DangerWatch danger(insight_.is_unsafe);
  observers.insert(observers.end(),
                   {&races, &undefined, &bounds, &barriers, &progress, &rules, &danger});

  Usage usage;
  try {
    if (run_stages(observers, usage)) check_outputs(undefined);
    if (findings.has_race() && source_is_free_of_races()) findings.withdraw_races();
  } catch (const Unsupported& cause) {
    insight_.most_iterations = usage.most_iterations;
    if (findings.all().empty()) throw;
    notes_.push_back({NoteKind::stopped_early,
                      fmt::format("the simulation stopped early, as {}", cause.what())});
  }

  insight_.has_atomics |= usage.has_polled;
  insight_.most_iterations = std::max(insight_.most_iterations, usage.most_iterations);
  for (const std::string& note : findings.notes()) add_once(notes_, {NoteKind::equal_writes, note});
  return findings.all();
}

// Returns whether every one ran to its end.
bool SimulatedWorkload::run_stages(const std::vector<Observer*>& observers, Usage& usage) {
  launcher_->reset();
  return std::ranges::all_of(stages_, [&](const Stage& stage) {
    for (const auto& [to, from] : stage.copies) to->write(0, from->bytes());
    return Machine(stage.grid, options_, observers, usage).run();
  });
}

// NVRTC turns `if (t == 0) v += s[0]` into a load by every thread and a selection, which can race
// where the source does not. The unoptimised kernel tells the two apart.
bool SimulatedWorkload::source_is_free_of_races() const {
  constexpr u64 kSlowdown = 8;
  if (!stages_.front().grid.program->is_cuda() || options_.traced) return false;
  Plan plan{.buffers = {buffers_.begin(), buffers_.end()},
            .passes = {passes_.begin(), passes_.end()}};
  for (Pass& pass : plan.passes) {
    if (pass.cuda && pass.cuda->code.compiler != Compiler::none)
      pass.cuda->code.options.emplace_back("-G");
  }
  SimulatorOptions options = options_;
  options.budget *= kSlowdown;
  Findings findings;
  RaceCheck races(findings, options.equal_writes_race);
  StopAtARace stop(findings);
  Usage usage;
  try {
    SimulatedWorkload plain(Api::cuda, device_, options, plan);
    for (std::size_t b = 0; b < buffers_.size(); ++b) {
      plain.memory(b).fill({});
      if (buffers_[b].contents) plain.memory(b).write(0, *buffers_[b].contents);
    }
    return plain.run_stages({&races, &stop}, usage);
  } catch (const Error&) {
    return false;
  }
}

void SimulatedWorkload::check_outputs(UndefinedCheck& check) {
  for (std::size_t b = 0; b < buffers_.size(); ++b) {
    const Buffer& buffer = buffers_[b];
    if (buffer.role != Role::output) continue;
    u64 count = buffer.count;
    if (!buffer.valid.empty()) {
      const std::size_t counter = index_of(buffers_, buffer.valid);
      count = std::min(
          count, Element::at(buffers_[counter].type, memories_[counter].storage().bytes(), 0).bits);
    }
    const Storage& storage = memories_[b].storage();
    const auto undefined = storage.undefined_bits().first(
        std::min(storage.undefined_bits().size(), count * buffer.type.size));
    if (std::ranges::all_of(undefined, [](std::byte bits) { return bits == std::byte{0}; }))
      continue;
    insight_.has_unwritten_output = true;
    check.check_output(buffer, storage, undefined.size());
  }
}

std::vector<double> SimulatedWorkload::time(std::size_t /*samples*/, Workload* /*prelude*/,
                                            std::span<const std::size_t> /*splits*/) {
  throw Unsupported("the simulator gives no times");
}

std::vector<KernelStats> SimulatedWorkload::stats() const {
  std::vector<KernelStats> all;
  for (const Stage& stage : stages_) all.push_back(stage.stats);
  return all;
}

}  // namespace lanewise::sim
