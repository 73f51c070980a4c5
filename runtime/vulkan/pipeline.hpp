#pragma once

#include <bitset>

#include "runtime/vulkan/descriptors.hpp"
#include "simulator/session/session.hpp"

namespace lanewise::runtime::icd {

constexpr u32 kMostPushBytes = 256;  // more than any profile allows
using PushMask = std::bitset<kMostPushBytes>;
PushMask push_mask(u32 offset, u32 size);

struct PipelineLayout : ObjectOf<VkPipelineLayout> {
  std::vector<std::shared_ptr<const SetLayout>> sets;
  PushMask push_bytes;
};

// A shader with its constants, lowered once however many pipelines have it.
struct LoweredShader {
  std::unique_ptr<const vulkan::Shader> shader;
  vulkan::Interface interface;
  std::shared_ptr<const sim::Kernel> kernel;  // null if it is not covered, which has been reported
  std::string name;
};

struct Pipeline : ObjectOf<VkPipeline> {
  // At its first dispatch, since programs create many that they never use, and name them
  // afterwards.
  const LoweredShader& lowered();
  [[nodiscard]] const std::string& name() {
    return debug_name.empty() ? lowered().name : debug_name;
  }

  std::shared_ptr<const vulkan::Spirv> code;
  std::string module_name;
  std::string entry_point;
  std::map<u32, u64> constants;
  std::optional<u32> required_lanes;
  PushMask push_bytes;
  bool has_robust_buffers = false;
  bool has_robust_images = false;

 private:
  const LoweredShader* lowered_ = nullptr;
};

}  // namespace lanewise::runtime::icd
