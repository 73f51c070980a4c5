#include "vulkan/demands.hpp"

#include <fmt/core.h>
#include <spirv_cross/GLSL.std.450.h>

#include <algorithm>
#include <array>

#include "vulkan/instructions.hpp"
#include "vulkan/reflection.hpp"

namespace lanewise::vulkan {
namespace {

void add_habits(const Spirv& spirv, std::set<Habit>& habits) {
  std::set<Word> open_loops;  // by the label that follows each
  for (const Instruction instruction : instructions(spirv)) {
    switch (opcode(instruction)) {
      case spv::OpLoopMerge:
        open_loops.insert(instruction[1]);
        habits.insert(Habit::loops);
        break;
      case spv::OpLabel: open_loops.erase(instruction[1]); break;
      case spv::OpMemoryBarrier:
      case spv::OpAtomicLoad:
      case spv::OpAtomicStore:
        if (!open_loops.empty()) habits.insert(Habit::fence_in_loop);
        break;
      case spv::OpGroupNonUniformAllEqual: habits.insert(Habit::all_equal); break;
      case spv::OpExtInst:
        if (instruction[4] == GLSLstd450Fma) habits.insert(Habit::fma);
        if (instruction[4] == GLSLstd450RoundEven) habits.insert(Habit::round_even);
        break;
      default: break;
    }
  }
}

void add_limits(const Launch& launch, const Interface& interface, const Plan& plan,
                Demands& demands) {
  const auto use = [&](const std::string& limit, u64 amount) {
    demands.limits[limit] = std::max(demands.limits[limit], amount);
  };
  const auto use_each = [&](std::string_view limit, Dim3 size) {
    const std::array extents{size.x, size.y, size.z};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      use(fmt::format("{}[{}]", limit, axis), extents.at(axis));
    }
  };
  use("maxComputeWorkGroupInvocations", launch.block.volume());
  use_each("maxComputeWorkGroupSize", launch.block);
  use_each("maxComputeWorkGroupCount", launch.grid);
  use("maxComputeSharedMemorySize", interface.shared_bytes);
  use("maxPushConstantsSize", interface.push_constants.bytes);
  use("maxBoundDescriptorSets", interface.set_count());
  use("maxPerStageDescriptorStorageBuffers", interface.bindings.size() - interface.uniform_count());
  use("maxPerStageDescriptorUniformBuffers", interface.uniform_count());
  for (const Binding& binding : interface.bindings) {
    if (binding.uniform) use("maxUniformBufferRange", binding.uniform->bytes);
  }
  for (const Argument& argument : flattened(launch.args)) {
    const auto* pointer = std::get_if<Pointer>(&argument.value);
    if (pointer == nullptr || pointer->buffer.empty() || pointer->by_address) continue;
    const Buffer& buffer = plan.buffers[index_of(plan.buffers, pointer->buffer)];
    use("maxStorageBufferRange", buffer.bytes() - pointer->offset);
  }
}

}  // namespace

Demands demands_of(const Plan& plan, u32 width) {
  Demands demands;
  for (const Pass& pass : plan.passes) {
    if (!pass.vulkan) continue;
    const Launch& launch = *pass.vulkan;
    const Spirv spirv = compile(launch.code);
    const Interface interface = reflect(spirv, launch);
    demands.features.insert(interface.features.begin(), interface.features.end());
    demands.features.insert(interface.extensions.begin(), interface.extensions.end());
    add_limits(launch, interface, plan, demands);
    add_habits(spirv, demands.habits);
    if (interface.features.contains("subgroupBasic") && launch.block.x % width != 0 &&
        launch.block.x != launch.block.volume()) {
      demands.habits.insert(Habit::subgroups_across_rows);
    }
  }
  return demands;
}

}  // namespace lanewise::vulkan
