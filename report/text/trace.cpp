#include "report/text/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kUsualColumns = 100;

// "0 1 2 ... 31"
std::string abridged(const std::vector<std::string>& items, std::size_t room) {
  std::string whole = join(items, " ");
  if (whole.size() <= room || items.size() < 4) return whole;
  const std::string end = " ... " + items.back();
  std::string text = items[0] + ' ' + items[1];
  for (std::size_t i = 2; text.size() + 1 + items[i].size() + end.size() <= room; ++i)
    text += ' ' + items[i];
  return text + end;
}

// "i = 0 1 2", or "stored y[0]=5 y[1]=7"
std::string describe_value(const TracedValue& value, std::size_t room) {
  std::vector<std::string> items;
  for (std::size_t lane = 0; lane < value.lanes.size(); ++lane) {
    if (value.lanes[lane].empty()) continue;
    items.push_back((value.places.empty() ? "" : value.places[lane] + '=') + value.lanes[lane]);
  }
  if (!items.empty() && std::ranges::count(items, items[0]) == std::ssize(items)) items.resize(1);
  const std::string lead = value.places.empty() ? value.name + " = "
                           : value.is_read      ? "read "
                                                : "stored ";
  return lead + abridged(items, room - std::min(room, lead.size()));
}

// What was read is left out.
std::string values_in_a_row(const TraceStep& step, std::size_t room) {
  constexpr std::size_t kMostInARow = 3;
  std::vector<const TracedValue*> shown;
  for (const TracedValue& value : step.values) {
    if (!value.is_read) shown.push_back(&value);
  }
  const bool has_more = shown.size() > kMostInARow;
  shown.resize(std::min(shown.size(), kMostInARow));
  std::vector<std::string> parts;
  for (const TracedValue* value : shown) {
    parts.push_back(describe_value(*value, room / (shown.size() - parts.size())));
    room -= std::min(room, parts.back().size() + 2);
  }
  return join(parts, "; ") + (has_more ? "; ..." : "");
}

// The rounds that are left out between two steps: "rounds 3 to 63".
std::string rounds_between(const TraceStep& before, const TraceStep& step) {
  const auto [earlier, later] = std::ranges::mismatch(before.rounds, step.rounds);
  if (earlier == before.rounds.end() || later == step.rounds.end() || *later <= *earlier + 1)
    return "";
  return *later == *earlier + 2 ? fmt::format("round {}", *earlier + 1)
                                : fmt::format("rounds {} to {}", *earlier + 1, *later - 1);
}

class StepTable {
 public:
  StepTable(const Style& style, bool is_brief) : style_(style), is_brief_(is_brief) {}

  [[nodiscard]] std::string render(const std::vector<TraceStep>& steps) const {
    const TraceStep& first = steps.front();
    Table table({{file_of(first)}, {"lanes (# ran)"}, {"source"}});
    std::size_t launch = first.launch == steps.back().launch ? first.launch : 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const TraceStep& step = steps[i];
      if (std::exchange(launch, step.launch) != step.launch)
        table.add({{{fmt::format("launch {}", launch), Tone::heading}, {}, {}}});
      if (const std::string gap = i == 0 ? "" : rounds_between(steps[i - 1], step); !gap.empty())
        table.add({{{"..."}, {gap + " of the loop", Tone::dim}, {}}});
      table.add(row_of(step, first));
    }
    return table.render(style_);
  }

 private:
  static std::string file_of(const TraceStep& step) {
    return std::filesystem::path(step.file).filename();
  }

  [[nodiscard]] Table::Row row_of(const TraceStep& step, const TraceStep& first) const {
    constexpr std::size_t kIndent = 4;
    Table::Row row{{{step.file == first.file ? std::to_string(step.line)
                                             : fmt::format("{}:{}", file_of(step), step.line)},
                    {step.lanes, step.lanes == first.lanes ? Tone::plain : Tone::warning},
                    {step.source}}};
    const std::size_t columns = style_.columns > 2 * kIndent ? style_.columns : kUsualColumns;
    if (is_brief_) return {row.cells, {{values_in_a_row(step, columns - kIndent), Tone::dim}}};
    for (const TracedValue& value : step.values)
      row.remarks.push_back({describe_value(value, SIZE_MAX), Tone::dim});
    return row;
  }

  const Style& style_;
  bool is_brief_;
};

}  // namespace

std::string describe_steps(const std::vector<TraceStep>& steps, const Style& style,
                           std::optional<std::size_t> most_lines) {
  const StepTable table(style, most_lines.has_value());
  std::vector<TraceStep> folded = steps;
  std::string text = table.render(folded);
  for (const std::uint64_t kept : {8, 4, 2, 1}) {
    if (std::cmp_less_equal(std::ranges::count(text, '\n'), most_lines.value_or(SIZE_MAX))) break;
    fold_loops(folded, kept, kept > 1 ? LastRound::whole : LastRound::its_end);
    text = table.render(folded);
  }
  return text;
}

}  // namespace lanewise
