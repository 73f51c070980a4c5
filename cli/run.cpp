#include <algorithm>

#include "cli/case_runner.hpp"
#include "cli/commands.hpp"
#include "cli/puzzle_copy.hpp"
#include "cli/run_outputs.hpp"
#include "common/result/results_file.hpp"
#include "common/worker/interrupt.hpp"
#include "common/worker/worker.hpp"
#include "course/lessons/relate.hpp"
#include "report/text/coverage.hpp"
#include "report/text/summary.hpp"
#include "verify/variations/joint_verdict.hpp"

namespace lanewise::cli {
namespace {

void require_both_apis(const System& system) {
  if (system.simulated)
    throw EnvironmentError("--require-gpu needs a GPU, and the simulator is none");
  for (const Api api : kApis) {
    if (!system.not_run[api]) continue;
    throw EnvironmentError("--require-gpu needs both APIs on one GPU, and {} cannot run: {}",
                           title(api), *system.not_run[api]);
  }
}

// Checking a pair needs no device, so where there is none the simulator's verdict is the verdict.
System open_device(Worker& worker, const RunOptions& options) {
  try {
    return worker.open();
  } catch (const Error& cause) {
    const std::vector<std::string>& what = options.selection.what;
    const bool needs_a_device = options.selection.timed || !options.simulates ||
                                options.required.both_apis || options.device.validate ||
                                !options.device.device.empty() || what.empty() ||
                                !std::ranges::all_of(what, names_pair);
    if (needs_a_device || cause.code() != ExitCode::environment) throw;
    complain(fmt::format("only the simulator runs, as {}", cause.what()));
    DeviceOptions simulator = options.device;
    simulator.device = kSimulator;
    worker = Worker(simulator);
    return worker.open();
  }
}

// For --portability, an exercise's defaults must suit the profile, and lavapipe at its widest.
Device sizing_device(Device device, const RunOptions& options) {
  if (!options.portability) return device;
  const auto& limits = Profile::named(options.profile).limits;
  device.kind = DeviceKind::cpu;
  device.subgroup_size = std::max(device.subgroup_size, 16U);
  device.max_shared_bytes =
      std::min(device.max_shared_bytes, limits.at("maxComputeSharedMemorySize"));
  device.max_buffer_bytes = Profile::named("core").limits.at("maxStorageBufferRange");
  return device;
}

// Adds each result as it comes, so that Ctrl-C keeps those that had finished.
void run_cases(Worker& worker, CaseRunner& runner, const std::vector<Case>& cases,
               Worker::Seconds timeout, std::vector<Result>& results) {
  constexpr std::size_t kBatch = 64;
  std::map<std::string, u64> cases_of_pairs;
  for (const Case& request : cases) ++cases_of_pairs[request.pair];
  const ProgressLine progress;
  for (const Case& request : cases) {
    progress.show(fmt::format("[{}/{}] {} {}", results.size() + 1, cases.size(), request.what(),
                              to_string(request.params)));
    if (results.size() % kBatch == 0) {
      const auto batch =
          std::span(cases).subspan(results.size(), std::min(kBatch, cases.size() - results.size()));
      worker.compile_ahead({batch.begin(), batch.end()}, timeout);
    }
    runner.run(request, results, cases_of_pairs[request.pair]);
  }
}

Report measure(const RunOptions& options, RunOutputs& outputs) {
  SelectionOptions selected = options.selection;
  selected.keeps_results = options.json || options.junit;
  selected.counts_lines = options.details;
  const Selection selection(selected);
  const KnownFindings known(options.baseline ? read_results(*options.baseline).report : Report{});
  Worker worker(options.device);
  Report report{open_device(worker, options)};
  if (options.why_one_side)
    report.system.not_run[options.device.wanted.cuda ? Api::vulkan : Api::cuda] =
        options.why_one_side;
  if (options.required.both_apis) require_both_apis(report.system);
  if (!selected.lanes.empty() && !options.portability && !report.system.simulated) {
    throw InputError(
        "--lanes needs --device sim or --portability, since a real device has widths of its own");
  }
  if (!options.simulates && report.system.simulated)
    throw InputError("--no-simulate cannot go with --device sim");
  if (report.system.simulated && report.system.devices.vulkan && !selected.lanes.empty()) {
    Device& shaders = *report.system.devices.vulkan;
    shaders.subgroup_size =
        std::ranges::count(selected.lanes, kWarpLanes) > 0 ? kWarpLanes : selected.lanes.front();
    shaders.subgroup_sizes = {selected.lanes.begin(), selected.lanes.end()};
  }
  const Device device = report.system.planning_device();
  const std::vector<Case> cases = selection.cases(device, sizing_device(device, options));
  outputs.require_writable(cases);

  defer_interrupts();
  try {
    if (options.selection.timed && !report.system.simulated) {
      const ProgressLine progress;
      progress.show("measuring the launch time and the copy bandwidth");
      report.system = worker.calibrate();
    }
    outputs.print(describe_system(report.system, Style::of(stdout)) + '\n');
    CaseRunner runner(options, worker, report.system, known);
    run_cases(worker, runner, cases, Worker::Seconds(options.timeout_seconds), report.results);
  } catch (const Interrupted&) {
    report.interrupted = true;
    complain(fmt::format("interrupted after {} of {} cases", report.results.size(), cases.size()));
  }
  report.system.seed = options.selection.seed;
  excuse_empty_cases(report.results);
  drop_repeated_sources(report.results);
  relate_times(report);
  return report;
}

}  // namespace

ExitCode run(const RunOptions& given) {
  const std::optional<PuzzleCopy> puzzle = PuzzleCopy::named_by(given);
  const RunOptions options = puzzle ? puzzle->suited(given) : given;
  RunOutputs outputs(options);
  const ExitCode code = outputs.finish(measure(options, outputs));
  if (puzzle && !options.selection.timed) outputs.print(puzzle->closing_words(options, code));
  finish_interrupt();
  return code;
}

}  // namespace lanewise::cli
