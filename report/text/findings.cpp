#include "report/text/findings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "common/data/record.hpp"
#include "common/text.hpp"
#include "report/text/coverage.hpp"

namespace lanewise {
namespace {

// "y[5]: cuda 1, vulkan 2; block 0, warp 0, lane 5"
std::string describe_element(const std::string& buffer, const WrongElement& element) {
  std::vector<std::string> values;
  for (const auto& [party, value] : element.values) {
    const auto* api = std::ranges::find(kApis, party, key);
    values.push_back(
        fmt::format("{} {}", api == kApis.end() ? party : title(*api), to_string(value)));
  }
  std::string text =
      (element.texel.empty() ? element_name(buffer, static_cast<i64>(element.index), element.field)
                             : buffer + element.texel) +
      ": " + join(values);
  if (element.ulp) text += fmt::format("; {} ULP", *element.ulp);
  if (element.block) text += fmt::format("; block {}", *element.block);
  if (element.warp && element.lane)
    text += fmt::format(", warp {}, lane {}", *element.warp, *element.lane);
  return text;
}

std::vector<Finding> without(std::vector<Finding> findings, std::span<const Finding> known) {
  std::erase_if(findings, [&](const Finding& finding) {
    // Each limit of a profile is a fault of its own, with no line to tell it by.
    if (finding.kind == FindingKind::over_limit && !finding.was_detected())
      return std::ranges::count(known, finding.message, &Finding::message) > 0;
    return has_fault(known, finding);
  });
  return findings;
}

std::string coverage_of(const Portability& verdict) {
  if (verdict.widths.empty()) return "no width could be run";
  std::string text = fmt::format("ran at {} lanes", fmt::join(verdict.widths, ", "));
  if (verdict.simulated_widths.empty()) return text;
  text += verdict.simulated_widths == verdict.widths
              ? ", each simulated"
              : fmt::format(", of which {} simulated", fmt::join(verdict.simulated_widths, ", "));
  return verdict.varied.empty() ? text
                                : fmt::format("{}; also {}", text, join(verdict.varied, "; "));
}

std::string describe_coverage(const Result& result) {
  if (result.pair.empty() || !result.coverage) return "";
  const Coverage& coverage = *result.coverage;
  const auto share = [&](u64 run) {
    return run < coverage.blocks
               ? fmt::format("a sample of {} of its {} blocks", run, coverage.blocks)
           : coverage.blocks == 1 ? "its one block"
                                  : fmt::format("all {} blocks", coverage.blocks);
  };
  const auto& findings = result.simulators_findings();
  if (!findings.empty() || result.has_failed() || coverage.blocks == 0)
    return coverage.blocks_run < coverage.blocks ? "simulated " + share(coverage.blocks_run) : "";

  std::string kernel = "the kernel";
  if (const u64 plain = coverage.blocks_run_as_written; plain > 0) {
    kernel += plain < coverage.blocks_run
                  ? fmt::format(" (optimised, and as written in {})", plural(plain, "block"))
                  : " (optimised and as written)";
  }
  const std::string sides = !coverage.sides.cuda    ? "the shader"
                            : coverage.sides.vulkan ? kernel + " and the shader"
                                                    : kernel;
  return fmt::format(
      "checked {} on the simulator, in {}, for races, bounds, unset and undefined values, barriers "
      "and hangs",
      sides, share(coverage.blocks_run));
}

void add_location(const Location& at, Lines& lines) {
  lines.push_back({fmt::format("  {}{}: {}", at.file,
                               at.line == 0 ? "" : fmt::format(":{}", at.line), at.message)});
  if (!at.source.empty()) lines.push_back({"      " + at.source, Tone::command});
}

}  // namespace

Lines describe_findings(const std::vector<Finding>& findings, Tone tone) {
  Lines lines;
  std::vector<std::string> last_table;
  for (const Finding& finding : findings) {
    const std::string count = finding.count > 1 ? fmt::format(" ({} times)", finding.count) : "";
    lines.push_back({fmt::format("{}{}: {}{}", finding.is_known ? "known " : "",
                                 to_string(finding.kind), finding.message, count),
                     finding.is_known ? Tone::plain : tone});
    for (const Location& at : finding.locations) add_location(at, lines);
    if (!finding.explanation) continue;
    const auto add = [&](const std::string& text) { lines.push_back({"  " + text}); };
    const Explanation& explanation = *finding.explanation;
    if (std::exchange(last_table, explanation.table) != explanation.table) {
      for (const std::string& row : explanation.table) lines.push_back({"  " + row, Tone::command});
    }
    if (!explanation.table.empty()) continue;
    for (const WrongElement& element : explanation.elements)
      add(describe_element(finding.buffer, element));
    std::ranges::for_each(explanation.picture, add);
    for (const std::string& pattern : explanation.patterns) add("pattern: " + pattern);
    if (!explanation.sides.empty()) add(explanation.sides);
  }
  return lines;
}

Lines describe_follow_up(const Result& result) {
  Lines lines;
  const Tone tone = result.findings.empty() ? Tone::dim : Tone::warning;
  for (const Note& note : result.notes) lines.push_back({"note: " + note.text, tone});
  if (const std::string checked = describe_coverage(result); !checked.empty())
    lines.push_back({checked, Tone::dim});
  std::ranges::move(describe_reach(result), std::back_inserter(lines));
  if (result.kernel_check && !result.kernel_check->compiled && !result.pair.empty() &&
      !result.simulated) {
    lines.push_back(
        {"the kernel was not looked at: " + result.kernel_check->reason, Tone::warning});
  }
  if (!result.save_error.empty()) lines.push_back({"not saved: " + result.save_error, Tone::bad});
  if (result.smallest)
    lines.push_back({"smallest failing size found: " + to_string(*result.smallest)});
  if (!result.replay.empty()) lines.push_back({"replay: " + result.replay, Tone::command});
  return lines;
}

Table::Cell portability_word(const Portability& verdict) {
  if (!verdict.portable) return {"undecided", Tone::warning};
  return *verdict.portable ? Table::Cell{"portable", Tone::good}
                           : Table::Cell{"not portable", Tone::bad};
}

Lines describe_printed(Api api, const std::vector<std::string>& printed) {
  Lines lines;
  for (const std::string& line : printed)
    lines.push_back({fmt::format("{} printed, {}", title(api), line), Tone::command});
  return lines;
}

std::string at_lanes(const SimulatedVerdict& verdict) {
  return verdict.lanes.empty() ? "at 32 lanes"
                               : fmt::format("at {} lanes", fmt::join(verdict.lanes, ", "));
}

Lines describe_simulated(const SimulatedVerdict& verdict, std::span<const Finding> known) {
  Lines lines;
  if (!verdict.reason.empty())
    lines.push_back({fmt::format("simulated: {}: {}", to_string(verdict.status), verdict.reason),
                     Tone::warning});
  const auto findings = without(verdict.findings, known);
  const Tone tone = verdict.status == Status::shown ? Tone::plain : Tone::bad;
  if (!findings.empty()) lines.push_back({fmt::format("simulated {}:", at_lanes(verdict)), tone});
  std::ranges::move(describe_findings(findings, tone), std::back_inserter(lines));
  for (const Api api : kApis)
    std::ranges::move(describe_printed(api, verdict.printed[api]), std::back_inserter(lines));
  for (const Note& note : verdict.notes) lines.push_back({"simulated: " + note.text, Tone::dim});
  return lines;
}

Lines describe_portability(const Portability& verdict, std::span<const Finding> known) {
  Lines lines = describe_findings(without(verdict.findings, known));
  const std::vector features(verdict.needs.features.begin(), verdict.needs.features.end());
  lines.push_back(
      {fmt::format("{}; held to the {} profile; needs {}", coverage_of(verdict), verdict.profile,
                   features.empty() ? "no optional feature" : join(features)),
       Tone::dim});
  for (const Note& note : verdict.notes) lines.push_back({"note: " + note.text, Tone::dim});
  lines.push_back({"not covered: " + join(verdict.not_covered, "; "),
                   verdict.portable ? Tone::dim : Tone::warning});
  return lines;
}

}  // namespace lanewise
