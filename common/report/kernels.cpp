#include <algorithm>

#include "common/report/summary.hpp"

namespace lanewise {
namespace {

// "CUDA's / Vulkan's", with a dash where an API does not say.
template <class T>
Table::Cell both(const Result& result, std::size_t kernel, std::optional<T> KernelStats::*figure) {
  const auto text = [&](const std::optional<SideResult>& side) -> std::string {
    if (!side || kernel >= side->kernels.size() || !(side->kernels[kernel].*figure)) return "-";
    return to_string(value_of(*(side->kernels[kernel].*figure)));
  };
  return {fmt::format("{} / {}", text(result.sides.cuda), text(result.sides.vulkan))};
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
    if (result.edge || !result.ran()) continue;
    const auto count = [&](Api api) {
      return result.sides[api] ? result.sides[api]->kernels.size() : 0;
    };
    const Api longer = std::ranges::max(kApis, {}, count);
    for (std::size_t k = 0; k < count(longer); ++k) {
      table.add({{{k == 0 ? label(result, report.results) : ""},
                  {result.sides[longer]->kernels[k].name},
                  both(result, k, &KernelStats::registers),
                  both(result, k, &KernelStats::shared_bytes),
                  both(result, k, &KernelStats::stack_bytes),
                  both(result, k, &KernelStats::code_bytes),
                  both(result, k, &KernelStats::calculated_blocks_per_sm),
                  both(result, k, &KernelStats::occupancy_percent)}});
    }
  }
  return table.render(style) + '\n';
}

}  // namespace lanewise
