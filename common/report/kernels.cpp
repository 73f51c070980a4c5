#include <algorithm>

#include "common/report/summary.hpp"

namespace lanewise {
namespace {

// As they ran, or as they were compiled where there is no GPU.
std::span<const KernelStats> kernels_of(const Result& result, Api api) {
  if (api == Api::cuda && result.kernel_check) return result.kernel_check->kernels;
  return result.sides[api] ? std::span(result.sides[api]->kernels) : std::span<const KernelStats>();
}

// "CUDA's / Vulkan's", with a dash where an API does not say.
template <class T>
Table::Cell both(const Result& result, std::size_t kernel, std::optional<T> KernelStats::*figure) {
  const auto text = [&](Api api) -> std::string {
    const auto kernels = kernels_of(result, api);
    if (kernel >= kernels.size() || !(kernels[kernel].*figure)) return "-";
    return to_string(value_of(*(kernels[kernel].*figure)));
  };
  return {fmt::format("{} / {}", text(Api::cuda), text(Api::vulkan))};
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
    const auto count = [&](Api api) { return kernels_of(result, api).size(); };
    const Api longer = std::ranges::max(kApis, {}, count);
    for (std::size_t k = 0; k < count(longer); ++k) {
      table.add({{{k == 0 ? label(result, report.results) : ""},
                  {kernels_of(result, longer)[k].name},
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
