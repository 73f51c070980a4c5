#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/commands.hpp"
#include "cli/follow_up.hpp"
#include "common/io/files.hpp"
#include "common/report/junit.hpp"
#include "common/report/summary.hpp"
#include "common/result/json.hpp"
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

// The user's own files that a case reads.
std::vector<std::filesystem::path> files_read(const Case& request) {
  std::vector<std::filesystem::path> files;
  if (!request.pair.empty()) files = read_manifest(request.pair).files();
  for (const auto& [buffer, path] : request.inputs) files.emplace_back(path);
  return files;
}

void require_outputs_writable(const RunOptions& options, const std::vector<Case>& cases) {
  require_json_writable(options.json);
  if (options.junit) require_writable(*options.junit);
  if (options.junit && options.json && would_overwrite(*options.junit, *options.json)) {
    throw InputError("--json and --junit name the same file; choose another path");
  }
  std::set<std::string> seen;
  for (const Case& request : cases) {
    if (request.save_to)
      require_writable(std::filesystem::path(*request.save_to) / request.name() / "buffer.npy");
    if (!seen.insert(request.what()).second) continue;
    for (const std::filesystem::path& file : files_read(request)) {
      for (const auto& [flag, output] :
           {std::pair("--json", options.json), {"--junit", options.junit}}) {
        if (!output || !would_overwrite(*output, file)) continue;
        throw InputError("{} would overwrite the input {}; choose another path", flag,
                         file.string());
      }
    }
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

// After Ctrl-C, the results of the cases that had finished.
std::vector<Result> run_cases(Worker& worker, FollowUp& follow_up, const std::vector<Case>& cases,
                              Worker::Seconds timeout) {
  constexpr std::size_t kBatch = 64;
  const ProgressLine progress;
  std::vector<Result> results;
  try {
    for (const Case& request : cases) {
      progress.show(fmt::format("[{}/{}] {} {}", results.size() + 1, cases.size(), request.what(),
                                to_string(request.params)));
      if (results.size() % kBatch == 0) {
        const auto batch = std::span(cases).subspan(
            results.size(), std::min(kBatch, cases.size() - results.size()));
        worker.compile_ahead({batch.begin(), batch.end()}, timeout);
      }
      follow_up.complete(request, results.emplace_back(worker.run(request, timeout)));
    }
  } catch (const Interrupted&) {
    fmt::print(stderr, "\nlanewise: interrupted after {} of {} cases\n", results.size(),
               cases.size());
  }
  return results;
}

Report measure(const RunOptions& options) {
  const Selection selection(options.selection);
  Worker worker(options.device);
  Report report{worker.open()};
  if (options.require_gpu) require_both_apis(report.system);
  const Device device = report.system.planning_device();
  const std::vector<Case> cases = selection.cases(device, sizing_device(device, options));
  require_outputs_writable(options, cases);
  if (options.selection.timed) {
    const ProgressLine progress;
    progress.show("measuring the launch time and the copy bandwidth");
    report.system = worker.calibrate();
  }
  report.system.seed = options.selection.seed;
  print_unless_json(options.json, describe_system(report.system, Style::of(stdout)) + '\n');

  FollowUp follow_up(options, worker, device.subgroup_size);
  defer_interrupts();
  report.results = run_cases(worker, follow_up, cases, Worker::Seconds(options.timeout_seconds));
  relate_times(report);
  return report;
}

}  // namespace

ExitCode run(const RunOptions& options) {
  const Report report = measure(options);
  if (options.details) print_unless_json(options.json, describe_kernels(report, Style::of(stdout)));
  print_unless_json(options.json, describe_results(report, Style::of(stdout)));
  if (options.json) write_report(*options.json, report);
  if (options.junit) write_file(*options.junit, {bytes_of(junit_xml(report, options.require_gpu))});
  finish_interrupt();
  return exit_code(report, options.require_gpu);
}

}  // namespace lanewise::cli
