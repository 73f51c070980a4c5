// The three tables of times: cases, operations and primitives.

#include <cmath>

#include "common/text.hpp"
#include "report/page/readings.hpp"
#include "report/page/sections.hpp"
#include "report/text/summary.hpp"

namespace lanewise::page {
namespace {

using Headings = std::vector<std::string>;

Blocks introduced(const std::string& introduction, Blocks blocks) {
  if (!blocks.empty()) blocks.insert(blocks.begin(), Prose{introduction});
  return blocks;
}

// The label, over the params that it leaves out.
Cells case_cells(const Row& row) {
  Settings others = row.sample->params;
  std::erase_if(others, [&](const Setting& setting) {
    return row.label.find(" " + setting.name + "=") != std::string::npos;
  });
  return {{row.label, to_string(others)}};
}

Cell plot_cell(const std::optional<Interval>& ratio) {
  return ratio ? Cell{.figure = *ratio} : Cell{};
}

Cell side_cell(const Result& result, Api api) {
  Cell cell = time_cell(result.median_us(api));
  if (cell.number && result.sides[api]->launch_bound) cell.detail = "launch-bound";
  return cell;
}

Cells ratio_cells(const Result& result) {
  return {plot_cell(result.ratio), ratio_cell(result.ratio), side_cell(result, Api::cuda),
          side_cell(result, Api::vulkan), verdict_cell(result)};
}

// Facts, looser rules and notes. Failures have a section of their own.
Cell remarks_cell(const Result& result) {
  if (has_failed(result) || !result.ran()) return {};
  std::vector<std::string> lines;
  for (const Table::Cell& line : describe_case(result)) {
    if (!line.text.empty()) lines.push_back(line.text);
  }
  return {join(lines, "\n")};
}

Cells operation_cells(const Row& row) {
  const Result& result = *row.sample;
  const auto param = [&](std::string_view name) {
    const Value* value = find(result.params, name);
    return Cell{value == nullptr ? "" : to_string(*value)};
  };
  std::vector<std::string> words = split(row.label, ' ');
  std::erase_if(words, [](const auto& word) {
    return word.starts_with("type=") || word.starts_with("mode=");
  });
  Cell name{join(words, " ")};
  if (const Variant* form = variant_of(result))
    name.detail = fmt::format("{} → {}", exercise_of(result)->summary, form->summary);
  return {name, param("type"), param("mode")};
}

Cells cost_cells(const Result& result) {
  const auto cost = [&](Api api) -> Cell {
    const auto ns = unit_cost_of(result).nanoseconds[api];
    if (!ns) return {};
    return {.text = *ns > 0 ? to_string(Value(*ns)) + " ns" : "in the noise",
            .number = std::max(*ns, 0.0)};
  };
  const auto ratio = unit_cost_of(result).ratio;
  const Cell unmeasured = unit_cost_of(result).in_doubt
                              ? Cell{"in doubt", "", Tone::warning}
                              : Cell{result.ratio ? "too cheap" : "", "", Tone::dim};
  return {plot_cell(ratio), ratio ? ratio_cell(ratio) : unmeasured, cost(Api::cuda),
          cost(Api::vulkan), verdict_cell(result)};
}

bool has_bandwidth(const Result& result, Api api) {
  return result.median_us(api) && result.sides[api]->gb_per_s &&
         result.sides[api]->bandwidth_share > 0;
}

Cell bars_cell(const Result& result) {
  Bandwidths bars;
  double kilobytes = 0;  // The baseline does the same work.
  for (const Api api : kApis) {
    if (!has_bandwidth(result, api)) continue;
    const SideResult& side = *result.sides[api];
    bars.gb_per_s.push_back({party_of(api), std::string(title(api)), *side.gb_per_s});
    bars.limit = *side.gb_per_s / *side.bandwidth_share;
    kilobytes = *side.gb_per_s * side.time->median_us;
  }
  if (!std::isnormal(bars.limit)) return {};
  if (result.baseline && result.baseline->time && result.baseline->time->median_us > 0)
    bars.gb_per_s.push_back(
        {Party::neutral, "Library", kilobytes / result.baseline->time->median_us});
  return {.figure = bars};
}

Cells primitive_cells(const Result& result) {
  const auto share = [&](Api api) -> Cell {
    if (!has_bandwidth(result, api)) return {};
    const SideResult& side = *result.sides[api];
    return {.text = fmt::format("{:.0f}%", 100 * *side.bandwidth_share),
            .detail = format_bandwidth(*side.gb_per_s) + " GB/s",
            .number = side.bandwidth_share};
  };
  const BaselineResult baseline = result.baseline.value_or(BaselineResult{});
  return {bars_cell(result), ratio_cell(baseline.speedup.cuda), ratio_cell(baseline.speedup.vulkan),
          share(Api::cuda), share(Api::vulkan)};
}

Headings time_headings(const Column& column) {
  return {"", "Vulkan/CUDA", column.side(Api::cuda), column.side(Api::vulkan), "Verdict"};
}

}  // namespace

Blocks ratios(const Pool& pool) {
  const auto is_listed = [](const Result& result) {
    return family_of(result) == Family::exercise && !is_folded(result);
  };
  Blocks blocks = pool.side_by_side(pool.rows_where(is_listed),
                                    {{"Case"}, case_cells, time_headings, ratio_cells});
  const auto with_remarks = pool.rows_where([&](const Result& result) {
    return is_listed(result) && !remarks_cell(result).text.empty();
  });
  if (!with_remarks.empty()) {
    const Layout layout{{"Case"},
                        [](const Row& row) { return Cells{{row.label}}; },
                        [](const Column&) { return Headings{"Read from the outputs"}; },
                        [](const Result& result) { return Cells{remarks_cell(result)}; }};
    blocks.emplace_back(Group{Group::Kind::fold,
                              {"Facts, looser rules and notes"},
                              pool.side_by_side(with_remarks, layout)});
  }
  return introduced(
      "Times are medians. Where both APIs were timed, the ratio is Vulkan's time over CUDA's on "
      "that device, with its 95% interval: above 1, CUDA is faster. Edge cases that passed are "
      "only counted.",
      std::move(blocks));
}

Blocks operations(const Pool& pool) {
  const auto rows =
      pool.rows_where([](const Result& result) { return family_of(result) == Family::operation; });
  return introduced(
      "What one warp intrinsic costs, and each GLSL form of it. `latency` is the time from operand "
      "to result; `throughput` is one streaming multiprocessor's (SM's) time for one warp's "
      "operation on a full "
      "card. A cost under 5% of its chain's time is too cheap to have a ratio, and one is in doubt "
      "if the time did not double with the chain.",
      pool.side_by_side(
          rows, {{"Operation", "Type", "Mode"}, operation_cells, time_headings, cost_cells, true}));
}

Blocks primitives(const Pool& pool) {
  auto rows = pool.rows_where([](const Result& result) {
    return family_of(result) == Family::exercise &&
           ((result.baseline && result.baseline->time) || has_bandwidth(result, Api::cuda) ||
            has_bandwidth(result, Api::vulkan));
  });
  std::stable_partition(rows.begin(), rows.end(),
                        [](const Row* row) { return row->sample->baseline.has_value(); });
  const auto headings = [](const Column& column) {
    return Headings{"Bandwidth", "CUDA over library", "Vulkan over library",
                    column.side(Api::cuda) + " of limit", column.side(Api::vulkan) + " of limit"};
  };
  return introduced(
      "Speed over that of NVIDIA's CUB or cuBLAS, where it ran: above 1 is faster. Bandwidth is "
      "the least traffic that the algorithm needs, over the time. The limit is the device's "
      "measured "
      "copy bandwidth, which a kernel that only reads can pass.",
      pool.side_by_side(rows, {{"Case"}, case_cells, headings, primitive_cells}));
}

}  // namespace lanewise::page
