#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/languages.hpp"
#include "cli/simulate/summary.hpp"
#include "common/io/files.hpp"
#include "common/io/outputs.hpp"
#include "common/io/temp_folder.hpp"
#include "common/lists.hpp"
#include "common/result/baseline.hpp"
#include "common/result/json.hpp"
#include "common/result/results_file.hpp"
#include "common/run/open_device.hpp"
#include "common/text.hpp"
#include "common/worker/interrupt.hpp"
#include "report/text/coverage.hpp"
#include "report/text/junit.hpp"

namespace lanewise::cli {
namespace {

// Before any work. None may replace the program, or a file that has been read for it.
void require_program_outputs(const SimulateOptions& options) {
  const OutputFlags outputs{
      {"--json", options.json}, {"--junit", options.junit}, {"--coverage", options.coverage}};
  require_distinct_outputs(outputs);
  for (const auto& [flag, path] : outputs) {
    for (const std::string& word : options.command) {
      if (path && *path != "-" && would_overwrite(*path, word))
        throw InputError("{} would replace {}; choose another path", flag, word);
    }
  }

  const std::filesystem::path capture = options.settings.capture;
  if (capture.empty()) return;
  require_writable(capture / "kernel" / "pair.toml");
  if (exists(capture) && !is_empty(capture))
    throw InputError("--capture overwrites nothing, and {} is not empty", capture.string());
}

std::vector<u32> widths_to_run(const SimulateOptions& options) {
  if (!options.lanes.empty()) return options.lanes;
  std::vector<u32> widths{runtime::Vendor::named(options.settings.vendor).lanes};
  if (!options.portability) return widths;
  for (const u32 width : kPortableWidths) add_once(widths, width);
  return widths;
}

// It points at the lines of the first fault that the failing run has.
Finding width_dependence(const Result& failed, const std::vector<u32>& failing,
                         const std::vector<u32>& passing) {
  Finding finding{.kind = FindingKind::width_dependent,
                  .message = fmt::format("{} fails at {} lanes, and passes at {}", failed.exercise,
                                         fmt::join(failing, ", "), fmt::join(passing, ", ")),
                  .side = Api::vulkan};
  const auto first = std::ranges::find_if(failed.findings, &Finding::was_detected);
  if (first != failed.findings.end()) finding.locations = first->locations;
  return finding;
}

// For a program that fails only when it runs with weak ordering.
Finding order_dependence(const ProgramOutcome& outcome) {
  const std::string& name = outcome.result.exercise;
  if (outcome.stale_reads.empty()) {
    return {
        .kind = FindingKind::schedule_dependent,
        .message = name + " fails when the lanes of an atomic take their turns in reverse order"};
  }
  Finding finding = outcome.stale_reads.front();
  finding.message =
      fmt::format("{} fails with stale reads, such as this. {}", name, finding.message);
  return finding;
}

class ProgramRuns {
 public:
  explicit ProgramRuns(const SimulateOptions& options)
      : options_(options), summary_(options.details) {
    if (options.baseline) known_.emplace(read_results(*options.baseline).report);
  }

  Report run(const Program& program) && {
    Report report{OpenDevice(languages(), {}, {}).system()};
    report.system.seed = options_.settings.seed;
    runtime::RunSettings settings = options_.settings;
    std::optional<u32> width_for_orderings;
    for (const u32 width : widths_to_run(options_)) {
      settings.lanes = width;
      ProgramOutcome outcome = run_program(program, options_, settings);
      settle(outcome);
      summary_.tell(outcome);
      if (outcome.depends_on_order && !outcome.result.has_failed() && !width_for_orderings)
        width_for_orderings = width;
      report.results.push_back(std::move(outcome.result));
      report.interrupted = outcome.was_interrupted;
      // A warp has 32 lanes in every run.
      if (report.interrupted || !outcome.has_opened_vulkan) break;
      settings.capture.clear();
    }
    compare_widths(report.results);
    if (options_.portability && width_for_orderings && !report.interrupted) {
      settings.lanes = *width_for_orderings;
      run_weakly(program, settings, report);
    }
    drop_repeated_sources(report.results);
    return report;
  }

 private:
  void run_weakly(const Program& program, runtime::RunSettings settings, Report& report) {
    settings.is_weak = true;
    settings.capture.clear();
    ProgramOutcome outcome = run_program(program, options_, settings);
    Result& result = outcome.result;
    if (known_) known_->mark(result);
    if (result.has_failed() || !std::ranges::all_of(result.findings, &Finding::is_known))
      result.findings.insert(result.findings.begin(), order_dependence(outcome));
    settle(outcome);
    summary_.tell(outcome);
    report.results.push_back(std::move(result));
    report.interrupted = outcome.was_interrupted;
  }

  void settle(ProgramOutcome& outcome) {
    Result& result = outcome.result;
    result.status = result.findings.empty() ? Status::unchecked : Status::mismatch;
    if (result.findings.empty() && result.has_failed()) {
      result.status = Status::error;
      result.error_code = ExitCode::mismatch;
      result.reason = "the program " + outcome.ending;
    } else if (result.findings.empty() && result.program->launches == 0) {
      result.status = Status::skipped;
      result.reason = result.gaps.front().text;
    }
    if (known_) known_->mark(result);
    if (result.has_failed()) failing_.push_back(outcome.lanes);
    if (!result.has_failed() && result.gaps.empty()) passing_.push_back(outcome.lanes);
  }

  void compare_widths(std::vector<Result>& results) {
    if (passing_.empty()) return;
    std::ranges::sort(passing_);
    std::ranges::sort(failing_);
    std::optional<Finding> clearest;
    for (Result& result : results) {
      if (!result.has_failed()) continue;
      const Finding finding = width_dependence(result, failing_, passing_);
      if (!clearest || !clearest->was_detected()) clearest = finding;
      result.findings.push_back(finding);
      result.status = Status::mismatch;
    }
    if (clearest) summary_.tell(*clearest);
  }

  const SimulateOptions& options_;
  ProgramSummary summary_;
  std::optional<KnownFindings> known_;
  std::vector<u32> failing_;
  std::vector<u32> passing_;
};

ExitCode simulate_and_write(SimulateOptions options) {
  if (!options.settings.capture.empty())
    options.settings.capture = std::filesystem::absolute(options.settings.capture).string();
  ProgramRuns runs(options);
  const TempFolder scratch;
  const Program program = prepare_program(options, scratch);
  require_program_outputs(options);
  const Report report = std::move(runs).run(program);
  if (options.json) write_report(*options.json, report);
  if (options.junit) write_output("--junit", *options.junit, junit_xml(report, {}));
  if (options.coverage) write_output("--coverage", *options.coverage, lcov_tracefile(report));
  return exit_code(report);
}

}  // namespace

ExitCode simulate(const SimulateOptions& options) {
  ExitCode code = ExitCode::environment;
  defer_interrupts();
  try {
    code = simulate_and_write(options);
  } catch (const Error&) {
    finish_interrupt();  // Ctrl-C reaches nvcc too, which then fails.
    throw;
  }
  finish_interrupt();
  return code;
}

}  // namespace lanewise::cli
