#include "common/run/probes.hpp"

#include <algorithm>

#include "common/check/readback.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr u32 kNarrowestSubgroup = 4;

// What each thread of one block of the probe `name` wrote.
std::vector<u32> run_probe(Backend& backend, const std::string& name, Dim3 block,
                           u32 argument = 0) {
  const Plan plan{.buffers = {{.name = "seen",
                               .type = ElementType::of<u32>(),
                               .count = block.volume(),
                               .role = Role::output}},
                  .passes = {builtin_pass({"probe", name}, {}, block, {"seen", argument})}};
  const auto workload = backend.prepare(plan);
  workload->memory(0).fill(poison(0, 0));
  workload->run();
  const Data seen = read_shared(workload->memory(0), plan.buffers[0].bytes(), {});
  const auto words = view_as<u32>(*seen);
  return {words.begin(), words.end()};
}

bool has_linear_lanes(Backend& backend) {
  const std::vector<u32> lanes = run_probe(backend, "report_lane", {5, 7, 3});
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    if (lanes[i] != i % backend.device().subgroup_size) return false;
  }
  return true;
}

std::optional<u64> loop_limit(Backend& backend) {
  constexpr u32 kIterations = 70000;  // Some CPU drivers stop at 65,535.
  const u32 completed = run_probe(backend, "count_iterations", {}, kIterations).front();
  if (completed == kIterations) return std::nullopt;
  return completed;
}

}  // namespace

Device probe(Backend& backend) {
  Device device = backend.device();
  const u32 lanes = std::ranges::max(run_probe(backend, "count_lanes", {128}));
  if (lanes != device.subgroup_size) {
    device.problem = fmt::format("{} claims subgroups of {} lanes, and a ballot counts {}",
                                 device.name, device.subgroup_size, lanes);
    std::vector<std::string> values;
    values.reserve(device.width_values.size());
    for (const auto& [width, value] : device.width_values) values.push_back(value);
    if (!values.empty()) {
      device.problem += fmt::format("; set {} to one of {}", device.width_variable, join(values));
    }
  } else if (lanes < kNarrowestSubgroup) {
    device.problem = fmt::format("{} has subgroups of {}, and at least {} lanes are needed",
                                 device.name, lanes, kNarrowestSubgroup);
  }
  device.linear_lanes = has_linear_lanes(backend);
  device.loop_limit = loop_limit(backend);
  return device;
}

}  // namespace lanewise
