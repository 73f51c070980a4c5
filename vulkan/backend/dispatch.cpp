#include "vulkan/backend/dispatch.hpp"

#include <array>
#include <numeric>

#include "common/error.hpp"
#include "vulkan/backend/patch.hpp"
#include "vulkan/frontend/arguments.hpp"
#include "vulkan/frontend/compiler.hpp"

namespace lanewise::vulkan {
namespace {

// As much of the guard band as the device's range allows, in whole elements of each measured array.
std::size_t bindable_guard(const Layout& layout, const Binding& binding, u64 max_range) {
  std::size_t unit = 1;
  for (const MeasuredArray& array : binding.measured)
    unit = std::lcm<std::size_t>(unit, array.stride);
  return (std::min<u64>(layout.allocated, max_range) - layout.end) / unit * unit;
}

void require_aligned(const Pointer& pointer, u64 alignment) {
  if (pointer.offset % alignment == 0) return;
  throw Unsupported(
      "'{}' is bound {} bytes from its start, and the device's limit is multiples of {}; pass the "
      "offset as a scalar, or use an address",
      pointer.buffer, pointer.offset, alignment);
}

VkDescriptorBufferInfo uniform_range(const DeviceMemory& memory, const Pointer& pointer,
                                     const Binding& binding) {
  require_room_for_block(binding, pointer, memory.layout().end - pointer.offset);
  return {memory.buffer(), pointer.offset, binding.uniform->bytes};
}

}  // namespace

Dispatch::Dispatch(Context& context, PipelineCache& pipelines, const Launch& launch,
                   const MemoryOf& memory_of, Images& images)
    : launch_(launch), images_(images) {
  const Shader shader(compile(launch.code), launch);
  interface_ = reflect(shader, launch.shader);
  std::map<u32, u32> surplus;
  const Descriptors descriptors = take_arguments(context, memory_of, surplus);
  pipeline_ = &pipelines.get(context, patched_for_driver(shader.module(), surplus), interface_,
                             launch.shader);
  stats_ = pipeline_->stats();
  stats_.name = launch.code.entry;
  write_sets(context.device(), descriptors);
}

void Dispatch::rebind(Context& context, const MemoryOf& memory_of) {
  own_buffers_.clear();
  unguarded_.clear();
  std::map<u32, u32> surplus;
  write_sets(context.device(), take_arguments(context, memory_of, surplus));
}

Dispatch::Descriptors Dispatch::take_arguments(Context& context, const MemoryOf& memory_of,
                                               std::map<u32, u32>& surplus) {
  const BoundArguments bound =
      bind_arguments(launch_, interface_, [&](const Pointer& pointer) -> u64 {
        if (pointer.buffer.empty()) return 0;
        images_.note_use_as_buffer(pointer.buffer);
        return memory_of(pointer.buffer).address() + pointer.offset;
      });
  push_constants_ = bound.push_constants;

  Descriptors descriptors(bound.bindings.size());
  for (std::size_t i = 0; i < bound.bindings.size(); ++i) {
    Binding& binding = interface_.bindings[i];
    if (binding.count) binding.count = count_of(bound.bindings[i]);
    for (const BoundArguments::Descriptor& given : bound.bindings[i]) {
      if (binding.kind == Binding::Kind::buffer) {
        descriptors[i].push_back({buffer_range(context, memory_of, binding, given, surplus)});
      } else if (binding.is_used) {
        descriptors[i].push_back(images_.describe(binding, std::get<Pointer>(given)));
      }
    }
  }
  return descriptors;
}

VkDescriptorBufferInfo Dispatch::buffer_range(Context& context, const MemoryOf& memory_of,
                                              const Binding& binding,
                                              const std::variant<Pointer, Bytes>& given,
                                              std::map<u32, u32>& surplus) {
  const VkPhysicalDeviceLimits& limits = context.adapter().limits;
  const auto* pointer = std::get_if<Pointer>(&given);
  if (pointer == nullptr) return own_buffer(context, std::get<Bytes>(given));
  if (pointer->buffer.empty())
    return own_buffer(context, Bytes(binding.uniform ? binding.uniform->bytes : kGuardBytes));
  images_.note_use_as_buffer(pointer->buffer);
  require_aligned(*pointer, binding.uniform ? limits.minUniformBufferOffsetAlignment
                                            : limits.minStorageBufferOffsetAlignment);
  const DeviceMemory& memory = memory_of(pointer->buffer);
  if (binding.uniform) return uniform_range(memory, *pointer, binding);
  // In an array, .length() cannot be patched, so no guard band is bound.
  if (binding.count)
    return {memory.buffer(), pointer->offset,
            std::max<u64>(memory.layout().end - pointer->offset, 1)};
  return storage_range(memory, *pointer, binding, limits.maxStorageBufferRange, surplus);
}

VkDescriptorBufferInfo Dispatch::own_buffer(Context& context, const Bytes& contents) {
  DeviceMemory& memory = own_buffers_.emplace_back(context, contents.size(), false);
  memory.write(0, contents);
  return {memory.buffer(), 0, contents.size()};
}

VkDescriptorBufferInfo Dispatch::storage_range(const DeviceMemory& memory, const Pointer& pointer,
                                               const Binding& binding, u64 max_range,
                                               std::map<u32, u32>& surplus) {
  const std::size_t guard = bindable_guard(memory.layout(), binding, max_range);
  if (guard < kGuardBytes) unguarded_.push_back(pointer.buffer);
  for (const MeasuredArray& array : binding.measured)
    surplus[array.variable] = static_cast<u32>(guard / array.stride);
  return {memory.buffer(), pointer.offset, memory.layout().end - pointer.offset + guard};
}

void Dispatch::write_sets(VkDevice device, const Descriptors& descriptors) {
  if (descriptors.empty()) return;
  if (sets_.empty()) allocate_sets(device);
  for (std::size_t i = 0; i < descriptors.size(); ++i) {
    const Binding& binding = interface_.bindings[i];
    for (u32 element = 0; element < descriptors[i].size(); ++element) {
      const DescriptorInfo& info = descriptors[i][element];
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = sets_[binding.slot.set],
                                       .dstBinding = binding.slot.binding,
                                       .dstArrayElement = element,
                                       .descriptorCount = 1,
                                       .descriptorType = descriptor_type(binding),
                                       .pImageInfo = &info.image,
                                       .pBufferInfo = &info.buffer,
                                       .pTexelBufferView = &info.texels};
      vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
    }
  }
}

void Dispatch::allocate_sets(VkDevice device) {
  const auto layouts = pipeline_->set_layouts();
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(interface_.bindings.size());
  for (const Binding& binding : interface_.bindings)
    sizes.push_back({descriptor_type(binding), binding.descriptors()});
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = count_of(layouts),
                                        .poolSizeCount = count_of(sizes),
                                        .pPoolSizes = sizes.data()};
  pool_ = LANEWISE_VK_CREATE(DescriptorPool, device, pool);
  const VkDescriptorSetAllocateInfo sets{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool_.get(),
                                         .descriptorSetCount = count_of(layouts),
                                         .pSetLayouts = layouts.data()};
  sets_.resize(layouts.size());
  LANEWISE_VK(vkAllocateDescriptorSets(device, &sets, sets_.data()));
}

void Dispatch::record(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_->handle());
  if (!sets_.empty()) {
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_->layout(), 0,
                            count_of(sets_), sets_.data(), 0, nullptr);
  }
  if (!push_constants_.empty()) {
    vkCmdPushConstants(commands, pipeline_->layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       count_of(push_constants_), push_constants_.data());
  }
  vkCmdDispatch(commands, static_cast<u32>(launch_.grid.x), static_cast<u32>(launch_.grid.y),
                static_cast<u32>(launch_.grid.z));
}

}  // namespace lanewise::vulkan
