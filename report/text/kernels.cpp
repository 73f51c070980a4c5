#include <algorithm>
#include <utility>

#include <filesystem>

#include "report/text/summary.hpp"

namespace lanewise {
namespace {

// As they ran, or as they were compiled where there is no GPU.
std::span<const KernelStats> kernels_of(const Result& result, Api api) {
  if (api == Api::cuda && result.kernel_check) return result.kernel_check->kernels;
  return result.sides[api] ? std::span(result.sides[api]->kernels) : std::span<const KernelStats>();
}

using Twins = PerApi<const KernelStats*>;

// In order, or by name where one side has more.
std::vector<Twins> twins_of(const Result& result) {
  const auto count = [&](Api api) { return kernels_of(result, api).size(); };
  const Api longer = std::ranges::max(kApis, {}, count);
  const Api shorter = longer == Api::cuda ? Api::vulkan : Api::cuda;
  std::vector<Twins> rows;
  std::span<const KernelStats> left = kernels_of(result, shorter);
  for (const KernelStats& kernel : kernels_of(result, longer)) {
    const bool must_pair = left.size() == count(longer) - rows.size();
    rows.emplace_back()[longer] = &kernel;
    if (left.empty() || (!must_pair && left.front().name != kernel.name)) continue;
    rows.back()[shorter] = &left.front();
    left = left.subspan(1);
  }
  return rows;
}

// "CUDA's / Vulkan's", with a dash where an API does not say.
template <class T>
Table::Cell both(const Twins& twins, std::optional<T> KernelStats::*figure) {
  const auto text = [&](Api api) -> std::string {
    if (twins[api] == nullptr || !(twins[api]->*figure)) return "-";
    return to_string(value_of(*(twins[api]->*figure)));
  };
  return {fmt::format("{} / {}", text(Api::cuda), text(Api::vulkan))};
}

std::string describe_lines(std::span<const LineCounts> lines, const Style& style) {
  constexpr auto kRight = Table::Align::right;
  Table table({{"line"},
               {"instructions", kRight},
               {"active lanes", kRight},
               {"requests", kRight},
               {"32-byte sectors", kRight},
               {"shared requests", kRight},
               {"bank conflicts", kRight},
               {"source"}});
  for (const LineCounts& line : lines) {
    const auto count = [](u64 requests, u64 value) {
      return Table::Cell{requests == 0 ? "" : std::to_string(value)};
    };
    table.add(
        {{{fmt::format("{}:{}", std::filesystem::path(line.file).filename().string(), line.line)},
          {std::to_string(line.instructions)},
          {fmt::format("{:.0f}%", 100 * line.active_share)},
          count(line.buffer_requests, line.buffer_requests),
          count(line.buffer_requests, line.sectors),
          count(line.shared_requests, line.shared_requests),
          count(line.shared_requests, line.bank_conflicts),
          {line.source, Tone::dim}}});
  }
  return table.render(style);
}

}  // namespace

std::string describe_kernels(const Report& report, const Style& style) {
  constexpr auto kRight = Table::Align::right;
  Table table({{"CUDA / Vulkan"},
               {"kernel"},
               {"registers", kRight},
               {"shared bytes", kRight},
               {"stack bytes", kRight},
               {"code bytes", kRight},
               {"blocks an SM", kRight},
               {"occupancy %", kRight}});
  for (const Result& result : report.results) {
    if (result.edge) continue;
    std::string heading = label(result, report.results);
    for (const Twins& twins : twins_of(result)) {
      table.add({{{std::exchange(heading, "")},
                  {(twins.cuda != nullptr ? twins.cuda : twins.vulkan)->name},
                  both(twins, &KernelStats::registers),
                  both(twins, &KernelStats::shared_bytes),
                  both(twins, &KernelStats::stack_bytes),
                  both(twins, &KernelStats::code_bytes),
                  both(twins, &KernelStats::calculated_blocks_per_sm),
                  both(twins, &KernelStats::occupancy_percent)}});
    }
  }
  std::string text = table.render(style) + '\n';
  for (const Result& result : report.results) {
    for (const Api api : kApis) {
      if (result.edge || !result.sides[api] || result.sides[api]->recording.lines.empty()) continue;
      text += style.paragraph(
          Tone::heading,
          fmt::format("{}, {}, simulated", label(result, report.results), title(api)), 0);
      text += describe_lines(result.sides[api]->recording.lines, style) + '\n';
    }
  }
  return text;
}

}  // namespace lanewise
