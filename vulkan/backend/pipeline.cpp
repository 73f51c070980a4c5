#include "vulkan/backend/pipeline.hpp"

#include "common/error.hpp"

namespace lanewise::vulkan {
namespace {

void require_supported(const Adapter& adapter, const Interface& interface) {
  const Device& device = adapter.device;
  std::set<std::string> features = device.features;
  if (adapter.has_one_width) features.insert("subgroupSizeControl");  // There is none to control.
  require_met(interface.needs, features);
  for (const MatrixShape& shape : interface.matrix_shapes) {
    if (features.contains("cooperativeMatrixFlexibleDimensions")) break;
    if (std::ranges::count(device.matrix_shapes, shape) > 0) continue;
    throw Unsupported("the shader multiplies matrices of {}, which this device does not offer",
                      to_string(shape));
  }
  const auto require = [](u64 used, u64 limit, std::string_view what) {
    if (used > limit)
      throw Unsupported("the shader uses {} {}, over the device's limit of {}", used, what, limit);
  };
  require(interface.shared_bytes, adapter.limits.maxComputeSharedMemorySize,
          "bytes of shared memory");
  require(interface.push_constants.bytes, adapter.limits.maxPushConstantsSize,
          "bytes of push constants");
  require(interface.uniform_count(), adapter.limits.maxPerStageDescriptorUniformBuffers,
          "uniform blocks");
  for (const Binding& binding : interface.bindings) {
    if (binding.uniform)
      require(binding.uniform->bytes, adapter.limits.maxUniformBufferRange,
              "bytes in a uniform block");
  }
  std::array<u64, 3> opaque{};  // storage images, sampled images and samplers
  for (const Binding& binding : interface.bindings) {
    if (binding.image) opaque.at(binding.image->is_storage ? 0 : 1) += binding.descriptors();
    if (binding.kind >= Binding::Kind::sampler) opaque[2] += binding.descriptors();
  }
  require(opaque[0], adapter.limits.maxPerStageDescriptorStorageImages, "storage images");
  require(opaque[1], adapter.limits.maxPerStageDescriptorSampledImages, "sampled images");
  require(opaque[2], adapter.limits.maxPerStageDescriptorSamplers, "samplers");
  require(interface.storage_buffer_count(), adapter.limits.maxPerStageDescriptorStorageBuffers,
          "storage buffers");
  require(interface.set_count(), adapter.limits.maxBoundDescriptorSets, "descriptor sets");
}

}  // namespace

VkDescriptorType descriptor_type(const Binding& binding) {
  if (binding.kind == Binding::Kind::sampler) return VK_DESCRIPTOR_TYPE_SAMPLER;
  if (binding.kind == Binding::Kind::combined) return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  if (!binding.image)
    return binding.uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  if (binding.image->is_buffer)
    return binding.image->is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                                     : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  return binding.image->is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                   : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

u32 required_subgroup_size(const Adapter& adapter, const Interface& interface,
                           const ShaderSettings& settings) {
  const Device& device = adapter.device;
  const bool may_vary = interface.width_may_vary && device.subgroup_sizes.size() > 1;
  if (!settings.subgroup_size && !adapter.pins_subgroup_size && !may_vary) return 0;
  const u32 size = settings.subgroup_size.value_or(device.subgroup_size);
  if (adapter.has_one_width && size == device.subgroup_size && device.subgroup_sizes.empty())
    return 0;
  if (!device.subgroup_sizes.contains(size)) {
    throw Unsupported(
        "the shader requires subgroups of {}, which this device, with {} lanes, does not offer",
        size, device.subgroup_size);
  }
  if (interface.local_size.volume() > u64{size} * adapter.max_required_subgroups) {
    throw Unsupported("a block of {} is over the device's limit of {} subgroups of a required size",
                      to_string(interface.local_size), adapter.max_required_subgroups);
  }
  return size;
}

std::vector<Figure> driver_figures(VkDevice device, VkPipeline pipeline) {
  const VkPipelineExecutableInfoKHR executable{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
  std::vector<Figure> figures;
  for (const auto& statistic : enumerate<VkPipelineExecutableStatisticKHR>(
           [&](auto*count, auto*items) {
             LANEWISE_VK(vkGetPipelineExecutableStatisticsKHR(device, &executable, count, items));
           },
           {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR})) {
    if (statistic.format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
      figures.push_back({statistic.name, statistic.value.u64});
  }
  return figures;
}

namespace {

// The names are the driver's own; these are NVIDIA's. What CUDA calls the stack, they split
// between "Stack Size" and "Local Memory Size", and only the low word of the latter is a size.
KernelStats read_stats(VkDevice device, VkPipeline pipeline) {
  KernelStats stats;
  for (const auto& [name, value] : driver_figures(device, pipeline)) {
    if (name == "Register Count") stats.registers = value;
    if (name == "Shared Memory Size") stats.shared_bytes = value;
    if (name == "Stack Size" || name == "Local Memory Size")
      stats.stack_bytes = stats.stack_bytes.value_or(0) + static_cast<u32>(value);
    if (name == "Binary Size") stats.code_bytes = value;
  }
  return stats;
}

}  // namespace

Pipeline::Pipeline(const Context& context, const Spirv& spirv, const Interface& interface,
                   const ShaderSettings& settings, VkPipelineCache kept_in) {
  require_supported(context.adapter(), interface);
  create_layout(context, interface);
  create_pipeline(context, spirv, interface, settings, kept_in);
  if (context.has("pipelineExecutableInfo")) stats_ = read_stats(context.device(), handle());
}

std::vector<VkDescriptorSetLayout> Pipeline::set_layouts() const {
  std::vector<VkDescriptorSetLayout> handles;
  handles.reserve(set_layouts_.size());
  for (const auto& layout : set_layouts_) handles.push_back(layout.get());
  return handles;
}

void Pipeline::create_layout(const Context& context, const Interface& interface) {
  for (u32 set = 0; set < interface.set_count(); ++set) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const Binding& binding : interface.bindings) {
      if (binding.slot.set == set)
        bindings.push_back({binding.slot.binding, descriptor_type(binding), binding.descriptors(),
                            VK_SHADER_STAGE_COMPUTE_BIT});
    }
    const VkDescriptorSetLayoutCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count_of(bindings),
        .pBindings = bindings.data()};
    set_layouts_.push_back(LANEWISE_VK_CREATE(DescriptorSetLayout, context.device(), info));
  }
  const auto sets = set_layouts();
  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                      interface.push_constants.bytes};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = count_of(sets),
                                        .pSetLayouts = sets.data(),
                                        .pushConstantRangeCount = constants.size > 0 ? 1U : 0U,
                                        .pPushConstantRanges = &constants};
  layout_ = LANEWISE_VK_CREATE(PipelineLayout, context.device(), info);
}

void Pipeline::create_pipeline(const Context& context, const Spirv& spirv,
                               const Interface& interface, const ShaderSettings& settings,
                               VkPipelineCache kept_in) {
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = spirv.size() * sizeof(u32),
                                      .pCode = spirv.data()};
  const auto shader = LANEWISE_VK_CREATE(ShaderModule, context.device(), code);

  std::vector<VkSpecializationMapEntry> entries;
  std::vector<u64> values;  // A narrower constant lies in the low bytes, which come first.
  for (const auto& [id, value] : interface.specialization) {
    entries.push_back({id, count_of(values) * u32{sizeof value.bits}, value.type.size});
    values.push_back(value.bits);
  }
  const VkSpecializationInfo specialization{count_of(entries), entries.data(),
                                            values.size() * sizeof(u64), values.data()};

  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = shader.get(),
                .pName = interface.entry_point.c_str(),
                .pSpecializationInfo = &specialization},
      .layout = layout()};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = required_subgroup_size(context.adapter(), interface, settings)};
  if (size.requiredSubgroupSize != 0) chain(info.stage, size);
  // CUDA always fills its warps. Vulkan promises that only when asked, and only for such a block.
  const u32 width = settings.subgroup_size.value_or(context.adapter().device.subgroup_size);
  const bool can_fill = context.has("computeFullSubgroups") && interface.local_size.x % width == 0;
  if (settings.full_subgroups.value_or(can_fill)) {
    if (!can_fill) {
      throw Unsupported("full subgroups need a block whose x is a multiple of {}, not {}", width,
                        interface.local_size.x);
    }
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  if (context.has("pipelineExecutableInfo"))
    info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  if (kept_in != VK_NULL_HANDLE)
    info.flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
  VkPipeline pipeline = VK_NULL_HANDLE;
  LANEWISE_VK(vkCreateComputePipelines(context.device(), kept_in, 1, &info, nullptr, &pipeline));
  pipeline_ = own(context.device(), pipeline, vkDestroyPipeline);
}

}  // namespace lanewise::vulkan
