#include <filesystem>

#include "cli/commands.hpp"
#include "common/io/files.hpp"
#include "common/report/json.hpp"
#include "common/report/summary.hpp"
#include "common/run/relate.hpp"
#include "common/worker/interrupt.hpp"
#include "common/worker/worker.hpp"

namespace lanewise::cli {
namespace {

void require_both_apis(const System& system) {
  for (const Api api : kApis) {
    if (!system.not_run[api]) continue;
    throw EnvironmentError("--require-gpu needs both APIs on one GPU, and {} cannot run: {}",
                           title(api), *system.not_run[api]);
  }
}

void require_outputs_writable(const RunOptions& options, const std::vector<Case>& cases) {
  require_json_writable(options.json);
  for (const Case& request : cases) {
    if (request.save_to)
      require_writable(std::filesystem::path(*request.save_to) / request.name() / "buffer.npy");
    for (const auto& [buffer, path] : request.inputs) {
      std::error_code ignored;
      if (options.json && std::filesystem::equivalent(path, *options.json, ignored)) {
        throw InputError("--json would overwrite the input {}; choose another path", path);
      }
    }
  }
}

// After Ctrl-C, the results of the cases that had finished.
std::vector<Result> run_cases(Worker& worker, const std::vector<Case>& cases,
                              Worker::Seconds timeout) {
  const ProgressLine progress;
  std::vector<Result> results;
  try {
    for (const Case& request : cases) {
      progress.show(fmt::format("[{}/{}] {} {}", results.size() + 1, cases.size(), request.name(),
                                to_string(request.params)));
      results.push_back(worker.run(request, timeout));
    }
  } catch (const Interrupted&) {
    fmt::print(stderr, "\nlanewise: interrupted after {} of {} cases\n", results.size(),
               cases.size());
  }
  return results;
}

Report measure(const RunOptions& options) {
  const Selection selection(options.selection);
  Worker worker(options.rig);
  Report report{worker.open()};
  if (options.require_gpu) require_both_apis(report.system);
  const std::vector<Case> cases = selection.cases(report.system.planning_device());
  require_outputs_writable(options, cases);
  if (options.selection.timed) {
    const ProgressLine progress;
    progress.show("measuring the launch time and the copy bandwidth");
    report.system = worker.calibrate();
  }
  report.system.seed = options.selection.seed;
  print_unless_json(options.json, describe_system(report.system, Style::of(stdout)) + '\n');

  defer_interrupts();
  report.results = run_cases(worker, cases, Worker::Seconds(options.timeout_seconds));
  relate_times(report);
  return report;
}

}  // namespace

ExitCode run(const RunOptions& options) {
  const Report report = measure(options);
  if (options.details) print_unless_json(options.json, describe_kernels(report, Style::of(stdout)));
  print_unless_json(options.json, describe_results(report, Style::of(stdout)));
  if (options.json) write_report(*options.json, report);
  finish_interrupt();
  return exit_code(report, options.require_gpu);
}

}  // namespace lanewise::cli
