#pragma once

#include <vector>

#include "common/backend/machine_code.hpp"
#include "vulkan/backend/context.hpp"
#include "vulkan/frontend/reflection.hpp"

namespace lanewise::vulkan {

VkDescriptorType descriptor_type(const Binding& binding);

// The width that a pipeline must ask for; 0 leaves it to the device. Throws Unsupported.
u32 required_subgroup_size(const Adapter& adapter, const Interface& interface,
                           const ShaderSettings& settings);

// What the driver says of a pipeline, under its own names. Needs pipelineExecutableInfo.
std::vector<Figure> driver_figures(VkDevice device, VkPipeline pipeline);

class Pipeline {
 public:
  // Throws Unsupported, naming the feature or the limit, if the device cannot run the shader.
  // With a cache, the driver is asked to keep its code, there and as text.
  Pipeline(const Context& context, const Spirv& spirv, const Interface& interface,
           const ShaderSettings& settings, VkPipelineCache kept_in = VK_NULL_HANDLE);

  [[nodiscard]] VkPipeline handle() const { return pipeline_.get(); }
  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }
  [[nodiscard]] std::vector<VkDescriptorSetLayout> set_layouts() const;
  [[nodiscard]] const KernelStats& stats() const { return stats_; }

 private:
  void create_layout(const Context& context, const Interface& interface);
  void create_pipeline(const Context& context, const Spirv& spirv, const Interface& interface,
                       const ShaderSettings& settings, VkPipelineCache kept_in);

  std::vector<Owned<VkDescriptorSetLayout>> set_layouts_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipeline> pipeline_;
  KernelStats stats_;
};

}  // namespace lanewise::vulkan
