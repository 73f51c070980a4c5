#include "vulkan/frontend/inspect.hpp"

#include <bit>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "vulkan/frontend/arguments.hpp"
#include "vulkan/frontend/compiler.hpp"
#include "vulkan/frontend/prologue.hpp"

namespace lanewise::vulkan {
namespace {

void add_argument(const Binding& binding, const Pointer& pointer, const Plan& plan,
                  Demands& demands) {
  if (pointer.buffer.empty() && (binding.kind == Binding::Kind::buffer || !binding.is_used)) return;
  if (binding.kind != Binding::Kind::buffer) {
    const Buffer& image = image_argument(binding, pointer, plan.buffers);
    if (binding.image) view_for(*binding.image, binding.name, image);
    return;
  }
  if (!binding.uniform) {
    const Buffer& buffer = plan.buffers[index_of(plan.buffers, pointer.buffer)];
    demands.use("maxStorageBufferRange", buffer.bytes() - pointer.offset);
  }
  if (pointer.offset != 0) {
    demands.use(
        binding.uniform ? "minUniformBufferOffsetAlignment" : "minStorageBufferOffsetAlignment",
        u64{1} << std::countr_zero(pointer.offset));
  }
}

void add_limits(const Launch& launch, const Interface& interface, const Plan& plan,
                Demands& demands) {
  const auto use_each = [&](std::string_view limit, Dim3 size) {
    const std::array extents{size.x, size.y, size.z};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      demands.use(fmt::format("{}[{}]", limit, axis), extents.at(axis));
    }
  };
  demands.use("maxComputeWorkGroupInvocations", launch.block.volume());
  use_each("maxComputeWorkGroupSize", launch.block);
  use_each("maxComputeWorkGroupCount", launch.grid);
  demands.use("maxComputeSharedMemorySize", interface.shared_bytes);
  demands.use("maxPushConstantsSize", interface.push_constants.bytes);
  demands.use("maxBoundDescriptorSets", interface.set_count());
  demands.use("maxPerStageDescriptorStorageBuffers", interface.storage_buffer_count());
  demands.use("maxPerStageDescriptorUniformBuffers", interface.uniform_count());

  const BoundArguments bound = bind_arguments(launch, interface, [](const Pointer&) { return 0; });
  for (std::size_t i = 0; i < bound.bindings.size(); ++i) {
    const Binding& binding = interface.bindings[i];
    if (binding.uniform) demands.use("maxUniformBufferRange", binding.uniform->bytes);
    for (const BoundArguments::Descriptor& descriptor : bound.bindings[i]) {
      if (const auto* pointer = std::get_if<Pointer>(&descriptor))
        add_argument(binding, *pointer, plan, demands);
    }
  }
}

}  // namespace

Inspection inspect(const Plan& plan) {
  Inspection found;
  for (const Pass& pass : plan.passes) {
    if (!pass.vulkan) continue;
    const Launch& launch = *pass.vulkan;
    const Shader shader(compile(launch.code), launch);
    const Interface interface = reflect(shader, launch.shader);
    for (const Need& need : interface.needs) found.needs.features.insert(need.name);
    add_limits(launch, interface, plan, found.needs);
    for (const Instruction& set : shader.module().declared(spv::OpExtInstImport)) {
      found.prints = found.prints || set.text(0) == "NonSemantic.DebugPrintf";
    }
    if (shader.specialization().contains(kLocalSizeIds[0]) && launch.block.volume() > 1) {
      add_once(found.notes, launch.code.source.name +
                                " declares no local size, so it was given the block's; its "
                                "host must do likewise");
    }
    if (shader.entry_names().size() > 1 && launch.code.entry_point.empty()) {
      add_once(
          found.notes,
          fmt::format("{} has the entry points {}, and the first was taken; `entry` chooses one",
                      launch.code.source.name, join(shader.entry_names())));
    }
  }
  return found;
}

}  // namespace lanewise::vulkan
