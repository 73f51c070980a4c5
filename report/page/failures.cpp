// Mismatches, errors and portability findings in full, and what was skipped.

#include "common/text.hpp"
#include "report/page/readings.hpp"
#include "report/page/sections.hpp"
#include "report/text/findings.hpp"

namespace lanewise::page {
namespace {

constexpr std::size_t kOpenFailures = 5;  // One fault can fail hundreds of cases; the rest fold.

void add_lines(const Lines& lines, Blocks& blocks) {
  for (const Table::Cell& line : lines) {
    if (!line.text.empty())
      blocks.emplace_back(Paragraph{std::string(trimmed(line.text)), line.tone});
  }
}

// From "block 7 warp 3  ......XX".
LanePicture::Warp warp_of(std::string_view line) {
  const std::size_t first_lane = line.find_last_not_of(".X") + 1;
  LanePicture::Warp warp{std::string(trimmed(line.substr(0, first_lane)))};
  for (const char lane : line.substr(first_lane)) warp.wrong.push_back(lane == 'X');
  return warp;
}

Blocks story_of(const Result& result) {
  Blocks blocks;
  add_lines({{to_string(result.params), Tone::dim}, {result.reason, Tone::bad}}, blocks);
  add_findings(result.findings, Tone::bad, blocks);
  std::vector<Finding> told = result.findings;
  const auto add_untold = [&](const std::string& heading, std::vector<Finding> findings) {
    std::erase_if(findings, [&](const Finding& finding) {
      return finding.kind != FindingKind::over_limit && has_fault(told, finding);
    });
    if (findings.empty()) return;
    told.insert(told.end(), findings.begin(), findings.end());
    blocks.emplace_back(Paragraph{heading, Tone::dim});
    add_findings(std::move(findings), Tone::bad, blocks);
  };
  if (result.simulated)
    add_untold(fmt::format("Simulated {}:", at_lanes(*result.simulated)),
               result.simulated->findings);
  if (result.portability) {
    Portability coverage = *result.portability;
    add_untold(coverage.simulated_widths.empty() ? "At other widths:"
                                                 : "Under --portability, with the simulator:",
               std::exchange(coverage.findings, {}));
    add_lines(describe_portability(coverage), blocks);
  }
  add_lines(describe_follow_up(result), blocks);
  return blocks;
}

}  // namespace

void add_findings(std::vector<Finding> findings, Tone tone, Blocks& blocks) {
  for (Finding& finding : findings) {
    LanePicture picture;
    if (finding.explanation) {
      for (const std::string& line : std::exchange(finding.explanation->picture, {}))
        picture.warps.push_back(warp_of(line));
    }
    const std::vector<Location> locations = std::exchange(finding.locations, {});
    const Lines lines = describe_findings({finding}, tone);
    Bullets details;
    for (const Table::Cell& line : std::span(lines).subspan(1))
      details.items.emplace_back(trimmed(line.text));
    add_lines({lines.front()}, blocks);
    for (const Location& at : locations) {
      const std::string line = at.line == 0 ? "" : fmt::format(":{}", at.line);
      add_lines({{fmt::format("{}{}: {}", at.file, line, at.message), Tone::dim},
                 {at.source, Tone::command}},
                blocks);
    }
    if (!details.items.empty()) blocks.emplace_back(std::move(details));
    if (!picture.warps.empty()) blocks.emplace_back(std::move(picture));
  }
}

Blocks failures(const Pool& pool) {
  Blocks blocks;
  Grid skips{{{"Skipped"}, {"Device"}, {"Reason"}}};
  for (const Row& row : pool.rows) {
    for (std::size_t c = 0; c < pool.columns.size(); ++c) {
      const Result* result = row.results[c];
      if (result == nullptr) continue;
      const std::string& device = pool.columns[c].title;
      if (result->status == Status::skipped)
        skips.rows.push_back({{row.label}, {device}, {result->reason}});
      if (!has_failed(*result)) continue;
      blocks.emplace_back(
          Group{blocks.size() < kOpenFailures ? Group::Kind::panel : Group::Kind::fold,
                {row.label, verdict_cell(*result).text + " · " + device, Tone::bad},
                story_of(*result)});
    }
  }
  if (blocks.empty()) blocks.emplace_back(Paragraph{"No case failed."});
  if (!skips.rows.empty()) {
    const Cell title{plural(skips.rows.size(), "case") + " skipped", "a skip is not a pass",
                     Tone::warning};
    blocks.emplace_back(Group{Group::Kind::fold, title, {skips}});
  }
  return blocks;
}

}  // namespace lanewise::page
