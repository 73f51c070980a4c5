#include <filesystem>

#include "cli/commands.hpp"
#include "cli/languages.hpp"
#include "cli/puzzle_copy.hpp"
#include "cli/simulate/program_run.hpp"
#include "common/io/files.hpp"
#include "common/io/outputs.hpp"
#include "common/result/json.hpp"
#include "common/text.hpp"
#include "common/worker/worker.hpp"
#include "report/page/formats.hpp"
#include "report/text/findings.hpp"
#include "report/text/trace.hpp"

namespace lanewise::cli {
namespace {

constexpr std::size_t kTraceIndent = 4;
constexpr std::size_t kScreenLines = 44;  // for the tables of all sides

std::string whose_trace(TracedWarp traced) {
  return fmt::format("{} of block {}", traced.warp, traced.block);
}

std::string describe_trace(const Result& result, const TraceOptions& options, const Style& style) {
  std::optional<std::size_t> room =
      kScreenLines / (result.sides.cuda && result.sides.vulkan ? 2 : 1);
  if (options.shows_all) room.reset();
  std::string text;
  Lines lines;
  for (const Api api : kApis) {
    if (!result.sides[api]) continue;
    const Recording& recording = result.sides[api]->recording;
    const std::string what =
        result.program ? '`' + result.sides[api]->kernels.at(0).name + '`' : result.what();
    const std::string warp = (api == Api::cuda ? "warp " : "subgroup ") + whose_trace(options.warp);
    if (recording.trace.empty())
      throw InputError("{} has no {}; both are counted from 0", what, warp);
    text += style.paragraph(Tone::heading,
                            fmt::format("{}, {}, simulated: {}", what, title(api), warp), 0);
    text += describe_steps(recording.trace, style, room) + '\n';
    std::ranges::move(describe_printed(api, recording.printed), std::back_inserter(lines));
  }
  std::ranges::move(describe_findings(result.findings), std::back_inserter(lines));
  std::ranges::move(describe_follow_up(result), std::back_inserter(lines));
  const std::string verdict =
      result.program
          ? fmt::format("{}: {}, and exit code {}", result.exercise,
                        plural(result.findings.size(), "finding"), result.program->exit_code)
          : fmt::format("{}: {}", trimmed(result.what() + ' ' + to_string(result.params)),
                        to_string(result.status));
  text += style.paragraph(Tone::heading, verdict + " (simulated)", 0);
  for (const auto& [line, tone] : lines) text += style.paragraph(tone, line, kTraceIndent);
  return text;
}

void require_trace_outputs(const TraceOptions& options) {
  require_json_writable(options.run.json);
  if (!options.page) return;
  if (!options.page->ends_with(".html"))
    throw InputError("-o {}: a trace is written as a page, so its name must end in .html",
                     *options.page);
  require_output("-o", *options.page);
}

bool names_program(const std::string& what) {
  std::error_code ignored;
  return what.ends_with(".cu") ||
         (what.find('/') != std::string::npos && !what.ends_with(".toml") &&
          std::filesystem::is_regular_file(what, ignored));
}

// What the program prints goes to standard error, so that the trace stands alone.
Report trace_program(const TraceOptions& options) {
  const SelectionOptions& selected = options.run.selection;
  if (!selected.sets.empty() || !selected.inputs.empty())
    throw InputError("--set and --input are not for a whole program; give it arguments after --");
  if (options.launch == 0U) throw InputError("--launch cannot be 0; launches are counted from 1");
  SimulateOptions run{
      .command = selected.what, .timeout_seconds = options.run.timeout_seconds, .json = "-"};
  run.command.insert(run.command.end(), options.arguments.begin(), options.arguments.end());
  run.is_optimised = false;
  run.settings.seed = selected.seed;
  run.settings.traced = {options.warp, options.kernel.value_or("*"), options.launch.value_or(1)};
  if (!selected.lanes.empty()) run.settings.lanes = selected.lanes.front();

  const TempFolder scratch;
  const Program program = prepare_program(run, scratch);
  require_trace_outputs(options);
  ProgramOutcome outcome = run_program(program, run, run.settings);
  Result& result = outcome.result;
  result.status = result.findings.empty() ? Status::unchecked : Status::mismatch;
  if (!result.sides.cuda && !result.sides.vulkan) {
    if (!result.gaps.empty())
      throw EnvironmentError("nothing was traced: {}", result.gaps.front().text);
    std::vector<std::string> launched;
    launched.reserve(outcome.kernels.size());
    for (const runtime::KernelCount& kernel : outcome.kernels)
      launched.push_back(fmt::format("`{}` {}", kernel.name, plural(kernel.launches, "time")));
    throw InputError("{} has no such launch; it launches {}", program.name,
                     launched.empty() ? "nothing" : join(launched));
  }
  return {OpenDevice(languages(), {}, {}).system(), {std::move(result)}};
}

Report trace_case(const TraceOptions& options) {
  if (options.kernel || options.launch || !options.arguments.empty())
    throw InputError(
        "--kernel, --launch and arguments are for a whole program: a .cu, or ./PROGRAM");
  SelectionOptions selected = options.run.selection;
  selected.traced = options.warp;
  selected.timed = true;  // so that there are no edge cases
  const Selection selection(selected);
  require_trace_outputs(options);

  const auto puzzle = PuzzleCopy::named_by(options.run);
  DeviceOptions device = (puzzle ? puzzle->suited(options.run) : options.run).device;
  device.device = kSimulator;
  Worker worker(device);
  Report report{worker.open()};
  const Case request = selection.cases(report.system.planning_device()).front();
  const Result& result = report.results.emplace_back(
      worker.run(request, Worker::Seconds(options.run.timeout_seconds)));
  if (!result.ran())
    throw Error(std::max(result.error_code, result.status == Status::skipped ? ExitCode::environment
                                                                             : ExitCode::passed),
                result.reason);
  return report;
}

}  // namespace

ExitCode trace(const TraceOptions& options) {
  if (options.run.selection.lanes.size() > 1)
    throw InputError("trace follows one width; give --lanes one number");
  const Report report = names_program(options.run.selection.what.front()) ? trace_program(options)
                                                                          : trace_case(options);
  const Result& result = report.results.front();
  print_unless_json(options.run.json, describe_trace(result, options, Style::of(stdout)));
  if (options.run.json) write_report(*options.run.json, report);
  if (options.page)
    write_output("-o", *options.page, page::trace_html(result, whose_trace(options.warp)));
  return exit_code(report, {});
}

}  // namespace lanewise::cli
