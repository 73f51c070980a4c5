#include "runtime/vulkan/pipeline.hpp"

#include <cstring>

#include "common/io/files.hpp"
#include "runtime/vulkan/device.hpp"
#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

struct ShaderModule : ObjectOf<VkShaderModule> {
  std::shared_ptr<const vulkan::Spirv> code;
};

void create_module(const VkShaderModuleCreateInfo* info, VkShaderModule* handle) {
  const std::span words(info->pCode, info->codeSize / sizeof(u32));
  create<ShaderModule>(handle).code = std::make_shared<vulkan::Spirv>(words.begin(), words.end());
}

void create_pipeline_layout(const VkPipelineLayoutCreateInfo* info, VkPipelineLayout* handle) {
  auto& layout = create<PipelineLayout>(handle);
  for (VkDescriptorSetLayout set : std::span(info->pSetLayouts, info->setLayoutCount))
    layout.sets.push_back(share(get<SetLayout>(set)));
  Demands demands;
  demands.use("maxBoundDescriptorSets", info->setLayoutCount);
  for (const auto& range : std::span(info->pPushConstantRanges, info->pushConstantRangeCount)) {
    demands.use("maxPushConstantsSize", u64{range.offset} + range.size);
    if ((range.stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) != 0)
      layout.push_bytes |= push_mask(range.offset, range.size);
  }
  driver().hold_to_profile("a pipeline layout", demands);
}

std::map<u32, u64> constants_of(const VkSpecializationInfo* info) {
  std::map<u32, u64> constants;
  if (info == nullptr) return constants;
  for (const VkSpecializationMapEntry& entry : std::span(info->pMapEntries, info->mapEntryCount)) {
    if (entry.size > sizeof(u64) || entry.offset + entry.size > info->dataSize)
      throw InvalidCall("has specialization constant {} outside its data", entry.constantID);
    std::memcpy(&constants[entry.constantID],
                static_cast<const std::byte*>(info->pData) + entry.offset, entry.size);
  }
  return constants;
}

std::optional<u32> required_lanes_of(const VkPipelineShaderStageCreateInfo& stage) {
  const auto* required = chained<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  if (required == nullptr) return std::nullopt;
  const u32 lanes = required->requiredSubgroupSize;
  if (!is_subgroup_width(lanes)) throw InvalidCall("requires subgroups of {}", lanes);
  if (lanes != driver().settings().lanes) {
    driver().report(FindingKind::over_limit,
                    fmt::format("requires subgroups of {}, and the device offers only {}", lanes,
                                driver().settings().lanes));
  }
  return lanes;
}

void create_pipelines(LogicalDevice& device, VkPipelineCache /*cache*/, u32 count,
                      const VkComputePipelineCreateInfo* infos, VkPipeline* handles) {
  std::fill_n(handles, count, VK_NULL_HANDLE);
  for (const VkComputePipelineCreateInfo& info : std::span(infos, count)) {
    const auto& module = get<ShaderModule>(info.stage.module);
    auto& pipeline = create<Pipeline>(handles++);
    pipeline.code = module.code;
    pipeline.module_name = module.debug_name;
    pipeline.entry_point = info.stage.pName;
    pipeline.constants = constants_of(info.stage.pSpecializationInfo);
    pipeline.required_lanes = required_lanes_of(info.stage);
    pipeline.push_bytes = get<PipelineLayout>(info.layout).push_bytes;
    pipeline.has_robust_buffers = device.has_robust_buffers;
    pipeline.has_robust_images = device.has_robust_images;
    if (const auto* feedback = chained<VkPipelineCreationFeedbackCreateInfo>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO)) {
      *feedback->pPipelineCreationFeedback = {};
    }
  }
}

void create_cache(const VkPipelineCacheCreateInfo* /*info*/, VkPipelineCache* handle) {
  create<ObjectOf<VkPipelineCache>>(handle);
}

// A cache holds nothing but its header.
VkResult get_cache_data(VkPipelineCache /*cache*/, std::size_t* size, void* data) {
  const VkPhysicalDeviceProperties& device = device_properties().v10;
  VkPipelineCacheHeaderVersionOne header{sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                         device.vendorID, device.deviceID};
  std::ranges::copy(device.pipelineCacheUUID, header.pipelineCacheUUID);
  const bool fits = data == nullptr || *size >= sizeof header;
  *size = fits ? sizeof header : 0;
  if (data != nullptr) std::memcpy(data, &header, *size);
  return fits ? VK_SUCCESS : VK_INCOMPLETE;
}

// "square", for a module that names square.comp as its source.
std::string source_name(const vulkan::Module& module) {
  for (const vulkan::Instruction& source : module.declared(spv::OpSource)) {
    if (source.size() > 2)
      return std::filesystem::path(module.definition(source[2]).text(0)).stem().string();
  }
  return "";
}

void hold_shader_to_profile(const LoweredShader& lowered) {
  const vulkan::Interface& interface = lowered.interface;
  Demands demands;
  demands.use("maxComputeWorkGroupInvocations", interface.local_size.volume());
  demands.use("maxComputeWorkGroupSize[0]", interface.local_size.x);
  demands.use("maxComputeWorkGroupSize[1]", interface.local_size.y);
  demands.use("maxComputeWorkGroupSize[2]", interface.local_size.z);
  demands.use("maxComputeSharedMemorySize", interface.shared_bytes);
  driver().hold_to_profile(fmt::format("`{}`", lowered.name), demands);
}

// Most shipped shaders have no name, and are then known by their entry point and a digest.
void lower(const Pipeline& pipeline, std::size_t digest, u32 lanes, LoweredShader& lowered) {
  lowered.name = !pipeline.debug_name.empty() ? pipeline.debug_name : pipeline.module_name;
  const bool is_named = !lowered.name.empty();
  if (!is_named) {
    lowered.name = pipeline.entry_point != "main"
                       ? pipeline.entry_point
                       : fmt::format("shader-{:08x}", static_cast<u32>(digest));
  }
  const std::string file = lowered.name + ".spv";
  lowered.shader = std::make_unique<vulkan::Shader>(*pipeline.code, file, pipeline.entry_point,
                                                    pipeline.constants);
  const std::string source = source_name(lowered.shader->module());
  if (!is_named && !source.empty() && pipeline.entry_point == "main") lowered.name = source;

  lowered.interface = vulkan::reflect_bindable(*lowered.shader);
  hold_shader_to_profile(lowered);
  lowered.kernel = driver().simulation.session().load(
      *lowered.shader, lowered.interface, {.source = {file}, .compiler = Compiler::none}, lanes);
  if (lowered.kernel->program->uses_subgroups)
    driver().simulation.journal().tally().depends_on_width = true;
}

}  // namespace

PushMask push_mask(u32 offset, u32 size) { return ~(~PushMask() << size) << offset; }

const LoweredShader& Pipeline::lowered() {
  using Key = std::tuple<std::size_t, std::string, std::map<u32, u64>, u32>;
  static auto* const shaders = new std::map<Key, LoweredShader>;
  if (lowered_ != nullptr) return *lowered_;
  const std::size_t digest =
      std::hash<std::string_view>()(text_of(std::as_bytes(std::span(*code))));
  const u32 lanes = required_lanes.value_or(driver().settings().lanes);
  const auto [place, is_new] = shaders->try_emplace({digest, entry_point, constants, lanes});
  lowered_ = &place->second;
  try {
    if (is_new) lower(*this, digest, lanes, place->second);
  } catch (const Error& cause) {
    driver().simulation.not_covered(fmt::format("`{}` did not run: {}", name(), cause.what()));
  }
  return *lowered_;
}

Entries pipeline_entries() {
  return {LANEWISE_ENTRY(vkCreateShaderModule, create_module),
          LANEWISE_ENTRY(vkDestroyShaderModule, destroy),
          LANEWISE_ENTRY(vkCreatePipelineLayout, create_pipeline_layout),
          LANEWISE_ENTRY(vkDestroyPipelineLayout, destroy),
          LANEWISE_ENTRY(vkCreateComputePipelines, create_pipelines),
          LANEWISE_ENTRY(vkDestroyPipeline, destroy),
          LANEWISE_ENTRY(vkCreatePipelineCache, create_cache),
          LANEWISE_ENTRY(vkDestroyPipelineCache, destroy),
          LANEWISE_ENTRY(vkGetPipelineCacheData, get_cache_data),
          LANEWISE_ENTRY(vkMergePipelineCaches, do_nothing)};
}

}  // namespace lanewise::runtime::icd
