#include "report/text/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kLeastColumns = 40;
constexpr std::size_t kUsualColumns = 120;  // in a pipe

std::string clipped(const std::string& text, std::size_t room) {
  return text.size() <= room ? text : text.substr(0, room - 3) + "...";
}

// "0 1 2 ... 31"
std::string abridged(const std::vector<std::string>& items, std::size_t room) {
  std::string whole = join(items, " ");
  if (whole.size() <= room || items.size() < 2) return whole;
  std::string text = items[0];
  std::string end = " ... " + items.back();
  if (text.size() + end.size() > room) end = " ...";
  for (std::size_t i = 1; text.size() + 1 + items[i].size() + end.size() <= room; ++i)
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

// Where a step's values go.
enum class Layout { row_for_each, one_row, after_source };

class StepTable {
 public:
  StepTable(const Style& style, Layout layout)
      : style_(style),
        layout_(layout),
        columns_(style.columns == 0 ? kUsualColumns : std::max(style.columns, kLeastColumns)) {}

  [[nodiscard]] std::string render(const std::vector<TraceStep>& steps) const {
    Table table({{"line", Table::Align::right}, {"lanes (# ran)"}, {file_of(steps.front())}});
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const TraceStep& step = steps[i];
      const TraceStep& before = steps[i == 0 ? 0 : i - 1];
      if (step.launch != before.launch || step.file != before.file) {
        const std::string launch =
            step.launch == before.launch ? "" : fmt::format("launch {}", step.launch);
        table.add({{{}, {launch, Tone::heading}, {file_of(step), Tone::heading}}});
      }
      const std::string gap = rounds_between(before, step);
      if (!gap.empty()) table.add({{{"..."}, {gap + " of the loop", Tone::dim}, {}}});
      const bool adds_nothing = i > 0 && layout_ != Layout::row_for_each && gap.empty() &&
                                step.line == before.line && step.lanes == before.lanes &&
                                step.values.empty();
      if (!adds_nothing) table.add(row_of(step, step.lanes == steps.front().lanes));
    }
    return table.render(style_);
  }

 private:
  static std::string file_of(const TraceStep& step) {
    return std::filesystem::path(step.file).filename();
  }

  [[nodiscard]] Table::Row row_of(const TraceStep& step, bool has_all_lanes) const {
    constexpr std::size_t kIndent = 4;
    constexpr std::size_t kBeforeLanes = 8;
    constexpr std::size_t kLeastRoom = 24;
    Table::Row row{{{std::to_string(step.line)},
                    {step.lanes, has_all_lanes ? Tone::plain : Tone::warning},
                    {step.source}}};
    if (layout_ == Layout::row_for_each) {
      for (const TracedValue& value : step.values)
        row.remarks.push_back({describe_value(value, SIZE_MAX), Tone::dim});
      return row;
    }
    const std::size_t room = std::max(columns_, kBeforeLanes + step.lanes.size() + kLeastColumns) -
                             kBeforeLanes - step.lanes.size();
    std::string& source = row.cells.back().text;
    if (layout_ == Layout::one_row) {
      source = clipped(source, room);
      row.remarks.push_back({values_in_a_row(step, columns_ - kIndent), Tone::dim});
      return row;
    }
    // No number is cut in two, so the source gives way.
    constexpr std::string_view kLead = "  > ";
    const std::string values = values_in_a_row(
        step, std::max(room - std::min(room, source.size() + kLead.size()), kLeastRoom));
    const std::string after = values.empty() ? "" : std::string(kLead) + values;
    source = clipped(source, std::max(room - std::min(room, after.size()), kLeastRoom / 2)) + after;
    return row;
  }

  const Style& style_;
  Layout layout_;
  std::size_t columns_;
};

}  // namespace

std::string describe_steps(const std::vector<TraceStep>& steps, const Style& style,
                           std::optional<std::size_t> most_lines) {
  if (!most_lines) return StepTable(style, Layout::row_for_each).render(steps);
  std::vector<TraceStep> folded = steps;
  std::string text;
  for (const std::uint64_t kept : {32, 8, 4, 2, 1}) {
    fold_loops(folded, kept, kept > 1 ? LastRound::whole : LastRound::its_end);
    for (const Layout layout : {Layout::one_row, Layout::after_source}) {
      text = StepTable(style, layout).render(folded);
      if (std::cmp_less_equal(std::ranges::count(text, '\n'), *most_lines)) return text;
    }
  }
  return text;
}

}  // namespace lanewise
