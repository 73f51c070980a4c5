#include "vulkan/dispatch.hpp"

#include <cstring>
#include <numeric>

#include "common/error.hpp"
#include "common/text.hpp"
#include "vulkan/array_length.hpp"

namespace lanewise::vulkan {
namespace {

template <class T>
std::vector<T> arguments_of_kind(const Launch& launch) {
  std::vector<T> found;
  for (const Argument& argument : launch.args) {
    if (const T* value = std::get_if<T>(&argument.value)) found.push_back(*value);
  }
  return found;
}

Bytes pack_push_constants(const Launch& launch, const Interface& interface) {
  const auto scalars = arguments_of_kind<Element>(launch);
  if (scalars.size() != interface.push_scalars.size()) {
    throw InputError("{} has {} and is given {}", launch.code.source.name,
                     plural(interface.push_scalars.size(), "push constant"),
                     plural(scalars.size(), "scalar"));
  }
  Bytes packed(interface.push_bytes);
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const PushScalar& slot = interface.push_scalars[i];
    if (scalars[i].type != slot.type) {
      throw InputError("push constant '{}' of {} is {} and is given {}", slot.name,
                       launch.code.source.name, slot.type.name(), scalars[i].type.name());
    }
    std::memcpy(&packed[slot.offset], &scalars[i].bits, slot.type.size);
  }
  return packed;
}

// As much of the guard band as the device's range allows, in whole elements of each measured array.
std::size_t bindable_guard(const Layout& layout, const Binding& binding, u64 max_range) {
  std::size_t unit = 1;
  for (const MeasuredArray& array : binding.measured)
    unit = std::lcm<std::size_t>(unit, array.stride);
  return (std::min<u64>(layout.allocated, max_range) - layout.end) / unit * unit;
}

}  // namespace

Dispatch::Dispatch(const Context& context, PipelineCache& pipelines, const Launch& launch,
                   const MemoryOf& memory_of)
    : grid_(launch.grid) {
  const Spirv spirv = compile(launch.code);
  const Interface interface = reflect(spirv, launch.block);
  if (interface.local_size != launch.block) {
    throw InputError("{} has a local size of {} and is given blocks of {}", launch.code.source.name,
                     to_string(interface.local_size), to_string(launch.block));
  }
  const auto buffers = arguments_of_kind<std::string>(launch);
  if (buffers.size() != interface.bindings.size()) {
    throw InputError("{} has {} and is given {}", launch.code.source.name,
                     plural(interface.bindings.size(), "binding"),
                     plural(buffers.size(), "buffer"));
  }
  push_constants_ = pack_push_constants(launch, interface);

  std::vector<VkDescriptorBufferInfo> ranges;
  std::map<u32, u32> surplus;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const DeviceMemory& memory = memory_of(buffers[i]);
    const std::size_t guard = bindable_guard(memory.layout(), interface.bindings[i],
                                             context.adapter().limits.maxStorageBufferRange);
    if (guard < kGuardBytes) unguarded_.push_back(buffers[i]);
    ranges.push_back({memory.buffer(), 0, memory.layout().end + guard});
    for (const MeasuredArray& array : interface.bindings[i].measured)
      surplus[array.variable] = static_cast<u32>(guard / array.stride);
  }

  const Spirv code = shorten_lengths(spirv, surplus);
  pipeline_ = &pipelines.try_emplace({code, to_string(launch.block)}, context, code, interface)
                   .first->second;
  stats_ = pipeline_->stats();
  stats_.name = launch.code.entry;
  if (!ranges.empty()) bind_buffers(context.device(), interface, ranges);
}

void Dispatch::bind_buffers(VkDevice device, const Interface& interface,
                            const std::vector<VkDescriptorBufferInfo>& ranges) {
  const auto layouts = pipeline_->set_layouts();
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count_of(ranges)};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = count_of(layouts),
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &size};
  pool_ = LANEWISE_VK_CREATE(DescriptorPool, device, pool);
  const VkDescriptorSetAllocateInfo sets{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool_.get(),
                                         .descriptorSetCount = count_of(layouts),
                                         .pSetLayouts = layouts.data()};
  sets_.resize(layouts.size());
  LANEWISE_VK(vkAllocateDescriptorSets(device, &sets, sets_.data()));

  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = sets_[interface.bindings[i].set],
                                     .dstBinding = interface.bindings[i].number,
                                     .descriptorCount = 1,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = &ranges[i]};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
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
  vkCmdDispatch(commands, static_cast<u32>(grid_.x), static_cast<u32>(grid_.y),
                static_cast<u32>(grid_.z));
}

}  // namespace lanewise::vulkan
