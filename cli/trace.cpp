#include <filesystem>

#include "cli/commands.hpp"
#include "common/io/files.hpp"
#include "common/result/json.hpp"
#include "common/worker/worker.hpp"
#include "report/text/findings.hpp"

namespace lanewise::cli {
namespace {

constexpr std::size_t kTraceIndent = 4;

std::string describe_steps(std::span<const TraceStep> steps, const Style& style) {
  Table table({{"line"}, {"lanes (# ran)"}, {"source"}});
  std::size_t launch = steps.front().launch == steps.back().launch ? steps.front().launch : 0;
  for (const TraceStep& step : steps) {
    if (std::exchange(launch, step.launch) != step.launch)
      table.add({{{fmt::format("launch {}", launch), Tone::heading}, {}, {}}});
    const bool has_diverged = step.lanes != steps.front().lanes;
    Table::Row row{
        {{fmt::format("{}:{}", std::filesystem::path(step.file).filename().string(), step.line)},
         {step.lanes, has_diverged ? Tone::warning : Tone::plain},
         {step.source}}};
    for (const std::string& store : step.stores)
      row.remarks.push_back({"stored " + store, Tone::dim});
    table.add(std::move(row));
  }
  return table.render(style);
}

std::string describe_trace(const Result& result, TracedWarp traced, const Style& style) {
  std::string text;
  Lines lines;
  for (const Api api : kApis) {
    if (!result.sides[api]) continue;
    const Recording& recording = result.sides[api]->recording;
    const std::string warp = fmt::format(
        "{} {} of block {}", api == Api::cuda ? "warp" : "subgroup", traced.warp, traced.block);
    if (recording.trace.empty())
      throw InputError("{} has no {}; both are counted from 0", result.what(), warp);
    text += style.paragraph(
        Tone::heading, fmt::format("{}, {}, simulated: {}", result.what(), title(api), warp), 0);
    text += describe_steps(recording.trace, style) + '\n';
    std::ranges::move(describe_printed(api, recording.printed), std::back_inserter(lines));
  }
  std::ranges::move(describe_findings(result.findings), std::back_inserter(lines));
  std::ranges::move(describe_follow_up(result), std::back_inserter(lines));
  text += style.paragraph(Tone::heading,
                          fmt::format("{} {}: {} (simulated)", result.what(),
                                      to_string(result.params), to_string(result.status)),
                          0);
  for (const auto& [line, tone] : lines) text += style.paragraph(tone, line, kTraceIndent);
  return text;
}

}  // namespace

ExitCode trace(const TraceOptions& options) {
  SelectionOptions selected = options.run.selection;
  selected.traced = options.warp;
  selected.timed = true;  // so that there are no edge cases
  if (selected.lanes.size() > 1)
    throw InputError("trace follows one width; give --lanes one number");
  const Selection selection(selected);
  require_json_writable(options.run.json);

  DeviceOptions device = options.run.device;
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

  print_unless_json(options.run.json, describe_trace(result, options.warp, Style::of(stdout)));
  if (options.run.json) write_report(*options.run.json, report);
  return exit_code(report, {});
}

}  // namespace lanewise::cli
