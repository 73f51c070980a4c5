#include "vulkan/pipeline.hpp"

#include "common/error.hpp"
#include "vulkan/features.hpp"

namespace lanewise::vulkan {
namespace {

u32 set_count(const Interface& interface) {
  return interface.bindings.empty() ? 0 : interface.bindings.back().set + 1;
}

void require_supported(const Adapter& adapter, const Interface& interface) {
  for (const u32 capability : interface.capabilities) {
    const auto feature = feature_for_capability(capability);
    if (feature && !adapter.device.features.contains(std::string(*feature))) {
      throw Unsupported("the shader needs {}, which this device lacks", *feature);
    }
  }
  const auto require = [](u64 used, u64 limit, std::string_view what) {
    if (used > limit)
      throw Unsupported("the shader uses {} {}, over the device's limit of {}", used, what, limit);
  };
  require(interface.shared_bytes, adapter.limits.maxComputeSharedMemorySize,
          "bytes of shared memory");
  require(interface.push_bytes, adapter.limits.maxPushConstantsSize, "bytes of push constants");
  require(interface.bindings.size(), adapter.limits.maxPerStageDescriptorStorageBuffers,
          "storage buffers");
  require(set_count(interface), adapter.limits.maxBoundDescriptorSets, "descriptor sets");
}

// The names are the driver's own; these are NVIDIA's. What CUDA calls the stack, they split
// between "Stack Size" and "Local Memory Size", and only the low word of the latter is a size.
KernelStats read_stats(VkDevice device, VkPipeline pipeline) {
  const VkPipelineExecutableInfoKHR executable{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
  const auto statistics = enumerate<VkPipelineExecutableStatisticKHR>(
      [&](auto* count, auto* items) {
        LANEWISE_VK(vkGetPipelineExecutableStatisticsKHR(device, &executable, count, items));
      },
      {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  KernelStats stats;
  for (const auto& statistic : statistics) {
    const std::string_view name = statistic.name;
    if (statistic.format != VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR) continue;
    if (name == "Register Count") stats.registers = statistic.value.u64;
    if (name == "Shared Memory Size") stats.shared_bytes = statistic.value.u64;
    if (name == "Stack Size" || name == "Local Memory Size") {
      stats.stack_bytes = stats.stack_bytes.value_or(0) + static_cast<u32>(statistic.value.u64);
    }
    if (name == "Binary Size") stats.code_bytes = statistic.value.u64;
  }
  return stats;
}

}  // namespace

Pipeline::Pipeline(const Context& context, const Spirv& spirv, const Interface& interface) {
  require_supported(context.adapter(), interface);
  create_layout(context, interface);
  create_pipeline(context, spirv, interface);
  if (context.has("pipelineExecutableInfo")) stats_ = read_stats(context.device(), handle());
}

std::vector<VkDescriptorSetLayout> Pipeline::set_layouts() const {
  std::vector<VkDescriptorSetLayout> handles;
  handles.reserve(set_layouts_.size());
  for (const auto& layout : set_layouts_) handles.push_back(layout.get());
  return handles;
}

void Pipeline::create_layout(const Context& context, const Interface& interface) {
  for (u32 set = 0; set < set_count(interface); ++set) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const Binding& binding : interface.bindings) {
      if (binding.set == set)
        bindings.push_back(
            {binding.number, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
    }
    const VkDescriptorSetLayoutCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count_of(bindings),
        .pBindings = bindings.data()};
    set_layouts_.push_back(LANEWISE_VK_CREATE(DescriptorSetLayout, context.device(), info));
  }
  const auto sets = set_layouts();
  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, interface.push_bytes};
  const VkPipelineLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = count_of(sets),
      .pSetLayouts = sets.data(),
      .pushConstantRangeCount = interface.push_bytes > 0 ? 1U : 0U,
      .pPushConstantRanges = &constants};
  layout_ = LANEWISE_VK_CREATE(PipelineLayout, context.device(), info);
}

void Pipeline::create_pipeline(const Context& context, const Spirv& spirv,
                               const Interface& interface) {
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = spirv.size() * sizeof(u32),
                                      .pCode = spirv.data()};
  const auto shader = LANEWISE_VK_CREATE(ShaderModule, context.device(), code);

  std::vector<VkSpecializationMapEntry> entries;
  std::vector<u32> values;
  for (const auto& [id, value] : interface.specialization) {
    entries.push_back({id, count_of(values) * u32{sizeof value}, sizeof value});
    values.push_back(value);
  }
  const VkSpecializationInfo specialization{count_of(entries), entries.data(),
                                            values.size() * sizeof(u32), values.data()};

  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = shader.get(),
                .pName = "main",
                .pSpecializationInfo = &specialization},
      .layout = layout()};
  // CUDA always fills its warps. Vulkan promises that only when asked, and only for such a block.
  if (context.has("computeFullSubgroups") &&
      interface.local_size.x % context.adapter().device.subgroup_size == 0) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  if (context.has("pipelineExecutableInfo"))
    info.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  VkPipeline pipeline = VK_NULL_HANDLE;
  LANEWISE_VK(
      vkCreateComputePipelines(context.device(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  pipeline_ = own(context.device(), pipeline, vkDestroyPipeline);
}

}  // namespace lanewise::vulkan
