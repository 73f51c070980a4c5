#pragma once

#include <lanewise/primitives.h>

#include "primitives/device/call.hpp"
#include "primitives/device/physical_device.hpp"
#include "primitives/device/pipelines.hpp"

namespace lanewise::primitives {

class Library {
 public:
  Library(const LwLibraryCreateInfo& info, const PhysicalDevice& physical);

  [[nodiscard]] u64 scratch_size(LwPrimitiveFlags primitives, u32 count) const;
  void record(VkCommandBuffer commands, const Call& call);

 private:
  void require_allowed(Primitive primitive, u32 count) const;
  [[nodiscard]] Schedule schedule_for(const Call& call) const;
  void dispatch(VkCommandBuffer commands, const Step& step, const Bindings& bindings,
                PushConstants constants) const;

  LwPrimitiveFlags chosen_;
  Hardware hardware_;
  u64 max_range_;
  Pipelines pipelines_;
  BufferRules rules_;
  PFN_vkCmdBindPipeline bind_pipeline_;
  PFN_vkCmdPushDescriptorSetKHR push_descriptors_;
  PFN_vkCmdPushConstants push_constants_;
  PFN_vkCmdDispatch dispatch_;
  PFN_vkCmdPipelineBarrier barrier_;
};

}  // namespace lanewise::primitives
