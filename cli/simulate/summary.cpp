#include "cli/simulate/summary.hpp"

#include "common/text.hpp"
#include "report/text/coverage.hpp"

namespace lanewise::cli {

void ProgramSummary::say(Tone tone, const std::string& text) const {
  std::fputs(style_.paragraph(tone, text, 0).c_str(), stderr);
}

void ProgramSummary::tell(const Finding& finding) const {
  for (const Table::Cell& line : describe_findings({finding})) say(line.tone, line.text);
}

void ProgramSummary::tell_kernels(const ProgramOutcome& outcome) const {
  Table table({{"kernel"}, {"API"}, {"launches", Table::Align::right}});
  for (const runtime::KernelCount& kernel : outcome.kernels)
    table.add(
        {{{kernel.name}, {std::string(title(kernel.api))}, {std::to_string(kernel.launches)}}});
  std::fputs(table.render(style_).c_str(), stderr);
}

void ProgramSummary::tell(const ProgramOutcome& outcome) {
  const Result& result = outcome.result;
  for (const Finding& finding : result.findings) {
    if (told_.insert(runtime::fault_key(finding)).second) tell(finding);
  }
  for (const Note& note : result.notes) {
    if (told_.insert(note.text).second) say(Tone::dim, "note: " + note.text);
  }
  for (const Gap& gap : result.gaps) say(Tone::warning, "not examined: " + gap.text);
  const Table::Cell lines = describe_lines_run(result.coverage.value());
  if (!lines.text.empty() && told_.insert(lines.text).second) say(lines.tone, lines.text);
  if (details_ && !outcome.kernels.empty()) tell_kernels(outcome);

  const u64 launches = result.program->launches;
  const auto known = std::ranges::count_if(result.findings, &Finding::is_known);
  std::string line = fmt::format(
      "lanewise: simulated {}{}{}: {}, {} launch{}, {}", result.exercise,
      outcome.has_opened_vulkan ? fmt::format(" at {} lanes", outcome.lanes) : "",
      outcome.is_weak ? ", with stale reads and atomics in reverse" : "",
      plural(outcome.kernels.size(), "kernel"), launches, launches == 1 ? "" : "es",
      result.findings.empty() ? "no findings" : plural(result.findings.size(), "finding"));
  if (known > 0) line += fmt::format(" ({} known)", known);
  if (!outcome.ending.empty()) line += "; the program " + outcome.ending;
  say(result.has_failed() ? Tone::bad : result.gaps.empty() ? Tone::good : Tone::warning, line);
}

}  // namespace lanewise::cli
