#include "common/report/findings.hpp"

#include <algorithm>

#include "common/data/record.hpp"
#include "common/text.hpp"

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
      element_name(buffer, static_cast<i64>(element.index), element.field) + ": " + join(values);
  if (element.ulp) text += fmt::format("; {} ULP", *element.ulp);
  if (element.block) text += fmt::format("; block {}", *element.block);
  if (element.warp && element.lane)
    text += fmt::format(", warp {}, lane {}", *element.warp, *element.lane);
  return text;
}

}  // namespace

Lines describe_findings(const std::vector<Finding>& findings, Tone tone) {
  Lines lines;
  for (const Finding& finding : findings) {
    lines.push_back({fmt::format("{}: {}", to_string(finding.kind), finding.message), tone});
    for (const Location& at : finding.locations) {
      lines.push_back({fmt::format("  {}{}: {}", at.file,
                                   at.line == 0 ? "" : fmt::format(":{}", at.line), at.message)});
      if (!at.source.empty()) lines.push_back({"      " + at.source, Tone::command});
    }
    if (!finding.explanation) continue;
    const auto add = [&](const std::string& text) { lines.push_back({"  " + text}); };
    const Explanation& explanation = *finding.explanation;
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
  for (const std::string& note : result.notes) lines.push_back({"note: " + note, tone});
  if (result.kernel_check && !result.kernel_check->compiled) {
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

Lines describe_portability(const Portability& verdict) {
  Lines lines = describe_findings(verdict.findings);
  std::vector<std::string> widths;
  widths.reserve(verdict.widths.size());
  for (const u32 width : verdict.widths) widths.push_back(std::to_string(width));
  const std::vector features(verdict.needs.features.begin(), verdict.needs.features.end());
  lines.push_back({fmt::format("ran at {} lanes; held to the {} profile; needs {}",
                               widths.empty() ? "no" : join(widths), verdict.profile,
                               features.empty() ? "no optional feature" : join(features)),
                   Tone::dim});
  lines.push_back({"not covered: " + join(verdict.not_covered, "; "),
                   verdict.portable ? Tone::dim : Tone::warning});
  return lines;
}

}  // namespace lanewise
