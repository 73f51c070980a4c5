#include "course/lessons/small_case.hpp"

#include <algorithm>

#include "common/plan/case.hpp"

namespace lanewise {

Device nominal_device() {
  return {.kind = DeviceKind::cpu,
          .subgroup_size = 32,
          .memory_bytes = u64{2} << 30,
          .max_buffer_bytes = u64{128} << 20,
          .max_shared_bytes = u64{48} << 10,
          .max_block_threads = 1024,
          .max_block = {1024, 1024, 64},
          .max_grid = {kPortableGrid, kPortableGrid, kPortableGrid},
          .matrix_shapes = mma_sync_shapes()};
}

bool is_a_size(const Param& param) { return param.is_size || param.name == "n"; }

Settings small_params(const Variant& variant, Device device) {
  constexpr i64 kLargestN = 10007;
  device.kind = DeviceKind::cpu;
  Settings params;
  for (const Param& param : variant.params) {
    const Value first = param.fit ? param.fit(params, device) : param.defaults(device).front();
    params.push_back({param.name, param.name == "n" ? std::min(first, Value(kLargestN)) : first});
  }
  return params;
}

Plan small_plan(const Variant& variant, const Device& device) {
  return small_plan(variant, device, small_params(variant, device));
}

Plan small_plan(const Variant& variant, Device device, const Settings& params) {
  device.kind = DeviceKind::cpu;
  PlanBuilder builder(device, params, Case{}.seed);
  variant.plan(builder);
  return std::move(builder).finish();
}

Variant with_few_blocks(Variant variant, const Device& device) {
  constexpr u64 kMostThreads = 1100;
  for (;;) {
    const Launch launch = *small_plan(variant, device).passes.back().cuda;
    if (launch.grid.volume() * launch.block.volume() <= kMostThreads) return variant;
    const Settings params = small_params(variant, device);
    Param* largest = nullptr;
    i64 size = 1;
    for (Param& param : variant.params) {
      if (!is_a_size(param) || whole_number(params, param.name) <= size) continue;
      largest = &param;
      size = whole_number(params, param.name);
    }
    if (largest == nullptr) return variant;
    largest->defaults = [half = size / 2 | 1](const Device&) { return std::vector<Value>{half}; };
  }
}

}  // namespace lanewise
