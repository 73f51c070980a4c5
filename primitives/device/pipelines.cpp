#include "primitives/device/pipelines.hpp"

#include <algorithm>
#include <string>

#include "primitives/device/refusal.hpp"
#include "primitives/schedule/shipped.hpp"

namespace lanewise::primitives {
namespace {

// The specialization constants of shaders/include/library.glsl, from ID 3. The first three are the
// block's size.
constexpr auto kConstants = std::to_array<std::string_view>(
    {"WIDTH",   "BLOCK",      "WARPS",      "ITEMS",  "TICKET",  "PITCH", "INCLUSIVE",
     "PAIRS",   "PAIRED_OUT", "LAST_TILE",  "PARTS",  "WINDOW",  "EARLY", "RANK_BY_ATOMICS",
     "COUNTED", "KEY_TYPE",   "DESCENDING", "RANGED", "ALIGNED", "TOUCH"});

std::optional<u32> constant_id(std::string_view define) {
  const auto* const found = std::ranges::find(kConstants, define);
  if (found == kConstants.end()) return std::nullopt;
  return 3 + static_cast<u32>(found - kConstants.begin());
}

// A define that cannot be a constant has a module for each value, such as "sort.UNROLL_1".
std::span<const u32> code_of(const Step& step) {
  std::string name(step.file);
  for (const auto& [define, value] : step.defines) {
    if (!constant_id(define)) name.append(".").append(define).append("_" + std::to_string(value));
  }
  const auto found = std::ranges::find(modules(), name, &Module::name);
  require(found != modules().end(), LW_ERROR_DRIVER);
  return found->words;
}

}  // namespace

#define LANEWISE_OF_DEVICE(name) LANEWISE_LOAD(loader_, device_, name)

Pipelines::Pipelines(const LwLibraryCreateInfo& info, bool may_drop_bounds_checks)
    : device_(info.device),
      loader_(LANEWISE_LOAD(info.target.getInstanceProcAddr, info.target.instance,
                            vkGetDeviceProcAddr)),
      cache_(info.pipelineCache),
      allocator_(info.pAllocator != nullptr ? std::optional(*info.pAllocator) : std::nullopt),
      may_drop_bounds_checks_(may_drop_bounds_checks),
      set_layout_(make_set_layout()),
      layout_(make_layout()) {}

VkPipeline Pipelines::of(const Step& step) {
  const std::pair key{step.file, step.defines};
  std::unique_lock lock(mutex_);
  if (const auto found = built_.find(key); found != built_.end()) return found->second.get();
  lock.unlock();  // Other threads go on recording. If one builds the same, the first is kept.
  Owned<VkPipeline> made = make_pipeline(step);
  lock.lock();
  return built_.try_emplace(key, std::move(made)).first->second.get();
}

const VkAllocationCallbacks* Pipelines::allocator() const {
  return allocator_ ? &*allocator_ : nullptr;
}

template <class Handle, class Destroy>
Owned<Handle> Pipelines::own(VkResult made, Handle handle, Destroy destroy) const {
  require(made != VK_ERROR_OUT_OF_HOST_MEMORY && made != VK_ERROR_OUT_OF_DEVICE_MEMORY,
          LW_ERROR_OUT_OF_MEMORY);
  require(made == VK_SUCCESS, LW_ERROR_DRIVER);
  return {handle, [this, destroy](Handle owned) { destroy(device_, owned, allocator()); }};
}

Owned<VkDescriptorSetLayout> Pipelines::make_set_layout() const {
  std::array<VkDescriptorSetLayoutBinding, kBindings> bindings{};
  for (u32 i = 0; i < kBindings; ++i)
    bindings.at(i) = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
      .bindingCount = kBindings,
      .pBindings = bindings.data()};
  VkDescriptorSetLayout handle{};
  const VkResult made =
      LANEWISE_OF_DEVICE(vkCreateDescriptorSetLayout)(device_, &info, allocator(), &handle);
  return own(made, handle, LANEWISE_OF_DEVICE(vkDestroyDescriptorSetLayout));
}

Owned<VkPipelineLayout> Pipelines::make_layout() const {
  VkDescriptorSetLayout set = set_layout_.get();
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(PushConstants)};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = 1,
                                        .pSetLayouts = &set,
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &range};
  VkPipelineLayout handle{};
  const VkResult made =
      LANEWISE_OF_DEVICE(vkCreatePipelineLayout)(device_, &info, allocator(), &handle);
  return own(made, handle, LANEWISE_OF_DEVICE(vkDestroyPipelineLayout));
}

Owned<VkShaderModule> Pipelines::make_module(const Step& step) const {
  const std::span<const u32> code = code_of(step);
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = code.size_bytes(),
                                      .pCode = code.data()};
  VkShaderModule handle{};
  const VkResult made =
      LANEWISE_OF_DEVICE(vkCreateShaderModule)(device_, &info, allocator(), &handle);
  return own(made, handle, LANEWISE_OF_DEVICE(vkDestroyShaderModule));
}

Owned<VkPipeline> Pipelines::make_pipeline(const Step& step) const {
  std::vector<VkSpecializationMapEntry> entries{{0, 0, sizeof(u32)}};
  std::vector<u32> values{step.block};
  for (const auto& [define, value] : step.defines) {
    if (const auto id = constant_id(define)) {
      entries.push_back({*id, static_cast<u32>(values.size() * sizeof(u32)), sizeof(u32)});
      values.push_back(value);
    }
  }
  const VkSpecializationInfo constants{static_cast<u32>(entries.size()), entries.data(),
                                       values.size() * sizeof(u32), values.data()};
  const VkPipelineRobustnessCreateInfoEXT unchecked{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
  const Owned<VkShaderModule> shader = make_module(step);

  // Full subgroups that may not vary have exactly the width that the device reports.
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .pNext = may_drop_bounds_checks_ ? &unchecked : nullptr,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = shader.get(),
                .pName = "main",
                .pSpecializationInfo = &constants},
      .layout = layout()};
  VkPipeline handle{};
  const VkResult made =
      LANEWISE_OF_DEVICE(vkCreateComputePipelines)(device_, cache_, 1, &info, allocator(), &handle);
  return own(made, handle, LANEWISE_OF_DEVICE(vkDestroyPipeline));
}

#undef LANEWISE_OF_DEVICE

}  // namespace lanewise::primitives
