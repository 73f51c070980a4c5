#include "runtime/report/simulation.hpp"

#include <fnmatch.h>

#include "common/data/random.hpp"
#include "common/text.hpp"
#include "runtime/report/capture.hpp"
#include "simulator/views/counter.hpp"
#include "simulator/views/tracer.hpp"

namespace lanewise::runtime {
namespace {

SimulatorOptions options_for(const RunSettings& settings) {
  return {.variation = {.width = settings.lanes,
                        .reverses_atomics = settings.is_weak,
                        .staleness = settings.is_weak ? Staleness::oldest : Staleness::newest,
                        .seed = settings.seed},
          .idioms_are_findings = settings.is_strict(),
          .traced = settings.traced ? std::optional(settings.traced->warp) : std::nullopt};
}

// "ns::scale<float>" also answers to "ns::scale" and to "scale".
bool is_named_by(const std::string& glob, const std::string& name) {
  const std::string plain = name.substr(0, name.find('<'));
  return std::ranges::any_of(
      std::array{name, plain, plain.substr(plain.rfind(':') + 1)},
      [&](const std::string& form) { return ::fnmatch(glob.c_str(), form.c_str(), 0) == 0; });
}

}  // namespace

Simulation* Simulation::of_process(Api api) {
  // Never destroyed, since the program's own destructors may still call a runtime.
  static Simulation* const only = [api]() -> Simulation* {
    const auto folder = environment(kRunVariable);
    try {
      return folder ? new Simulation(api, *folder) : nullptr;
    } catch (const Error&) {
      return nullptr;  // The run has ended.
    }
  }();
  return only;
}

Simulation::Simulation(Api api, const std::filesystem::path& folder)
    : api_(api),
      settings_(RunSettings::read(folder)),
      journal_(folder),
      session_(options_for(settings_)) {}

Simulation::KernelState& Simulation::state_of(const std::string& name) {
  const auto [place, is_new] = kernels_.try_emplace(name);
  if (!is_new) return place->second;
  const auto names_it = [&](const std::string& glob) { return is_named_by(glob, name); };
  return place->second = {journal_.add(KernelCount{name, api_}),
                          settings_.only.empty() || std::ranges::any_of(settings_.only, names_it)};
}

Launched Simulation::launch(ProgramLaunch launch) {
  KernelState& kernel = state_of(launch.name);
  Tally& tally = journal_.tally();
  ++kernel.launches;
  ++tally.counters[kernel.counter];
  ++tally.launches;
  Launched launched{.number = ++launches_};
  launched.label = fmt::format("`{}` (launch {})", launch.name, launched.number);
  launched.is_watched = kernel.is_chosen && kernel.launches <= settings_.first.value_or(~u64{0});
  if (!launched.is_watched) ++tally.unwatched;
  launch.request.is_watched = launched.is_watched;
  launch.request.records_footprint = launch.request.records_footprint && launched.is_watched;
  if (settings_.seed != RunSettings{}.seed)
    launch.request.shuffle = RandomStream(settings_.seed, "launches")[launches_].bits;
  if (settings_.skips_kernels) return launched;

  journal_.set_activity("running " + launched.label);
  const bool is_captured = !settings_.capture.empty() && kernel.is_chosen &&
                           captured_.insert(launch.request.kernel.get()).second &&
                           journal_.claim(digest_of(launch));
  launched.result = is_captured ? capture(launch) : run_and_view(launch);
  journal_.set_activity("on the host after " + launched.label);
  tally.blocks += launched.result.blocks_run;
  report_launch(launched);
  report_lines(launch.request.kernel->program, launched.result.entered);
  return launched;
}

sim::LaunchResult Simulation::run_and_view(ProgramLaunch& launch) {
  const auto& traced = settings_.traced;
  const bool is_traced =
      traced && is_named_by(traced->kernel, launch.name) && ++traceable_launches_ == traced->launch;
  sim::Tracer tracer(is_traced ? traced->warp : TracedWarp{});
  sim::CostCounter cost(settings_.limits);
  if (is_traced) launch.request.observers.push_back(&tracer);
  if (!settings_.limits.empty()) launch.request.observers.push_back(&cost);
  sim::LaunchResult result = session_.launch(launch.request);
  std::ranges::move(cost.excesses(), std::back_inserter(result.findings));
  if (is_traced) {
    journal_.add(api_, {.kernels = {{launch.name}},
                        .recording = {.trace = tracer.steps(), .traced_files = tracer.files()}});
  }
  if (tracer.was_cut_short())
    note(remark(fmt::format("the trace stops after {} steps", sim::Tracer::kMostSteps)));
  return result;
}

// A disassembly is not the user's source.
void Simulation::report_lines(const std::shared_ptr<const sim::Program>& program,
                              std::span<const u8> entered) {
  sim::LinesRun& run = lines_run_[program];
  if (!run.add(entered)) return;
  if (program->marks.empty() || program->files.front().is_disassembly) {
    journal_.tally().lacks_lines = true;
    return;
  }
  LineCoverage lines = run.of(*program);
  for (FileCoverage& file : lines) {
    if (!sources_sent_.insert(file.file).second) file.source.clear();
  }
  journal_.add(lines);
}

sim::LaunchResult Simulation::capture(ProgramLaunch& launch) {
  Capture captured(session_, launch);
  const bool wants_footprint = std::exchange(launch.request.records_footprint, true);
  sim::LaunchResult result = session_.launch(launch.request);
  try {
    captured.write(result, settings_.capture);
    ++journal_.tally().captured;
  } catch (const Error& cause) {
    not_covered(fmt::format("`{}` was not captured: {}", launch.name, cause.what()));
  }
  if (!wants_footprint) result.footprint.clear();
  return result;
}

void Simulation::report_launch(const Launched& launched) {
  for (Finding finding : launched.result.findings) {
    finding.message = fmt::format("in {}, {}", launched.label, finding.message);
    report(std::move(finding));
  }
  if (launched.result.usage.depends_on_order()) journal_.tally().depends_on_order = true;
  for (Finding stale : launched.result.stale_reads) {
    const std::scoped_lock lock(reporting_);
    stale.side = api_;
    if (said_.insert(fault_key(stale)).second) journal_.add_stale_read(stale);
  }
  const auto& notes = session_.findings().notes();
  for (; notes_sent_ < notes.size(); ++notes_sent_) note(notes[notes_sent_]);
  try {
    if (launched.result.cause) std::rethrow_exception(launched.result.cause);
  } catch (const Error& cause) {
    not_covered(fmt::format("{} did not finish: {}", launched.label, cause.what()));
  }
}

u32 Simulation::count(Finding finding) {
  const std::scoped_lock lock(reporting_);
  finding.side = api_;
  const auto [place, is_new] = faults_.try_emplace(fault_key(finding));
  if (is_new) place->second = journal_.add(finding);
  if (journal_.tally().counters[place->second].fetch_add(finding.count) == 0)
    ++journal_.tally().findings;
  return place->second;
}

void Simulation::report(Finding finding) { count(std::move(finding)); }

void Simulation::report(std::vector<Finding> findings) {
  for (Finding& finding : findings) count(std::move(finding));
}

u64 Simulation::report_provisionally(Finding finding) {
  finding.count = 1;
  return count(std::move(finding));
}

void Simulation::withdraw(u64 ticket) {
  if (--journal_.tally().counters.at(ticket) == 0) --journal_.tally().findings;
}

void Simulation::note(const Note& note) {
  const std::scoped_lock lock(reporting_);
  if (said_.insert(note.text).second) journal_.add(note);
}

// Each launch of a kernel that is not covered would say the same, but for its number.
void Simulation::not_covered(const std::string& why) {
  const std::scoped_lock lock(reporting_);
  if (said_.insert(without_numbers(why)).second) journal_.add(Gap{GapKind::not_covered, why});
}

}  // namespace lanewise::runtime
