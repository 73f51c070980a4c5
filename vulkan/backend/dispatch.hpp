#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "common/plan/plan.hpp"
#include "vulkan/backend/memory.hpp"
#include "vulkan/backend/pipeline_cache.hpp"

namespace lanewise::vulkan {

// One pass, with its arguments matched to the shader's bindings and push constants.
class Dispatch {
 public:
  using MemoryOf = std::function<const DeviceMemory&(const std::string& buffer)>;

  // Throws InputError, naming what disagrees, unless the launch fits the shader.
  Dispatch(Context& context, PipelineCache& pipelines, const Launch& launch,
           const MemoryOf& memory_of);

  // After its buffers have moved.
  void rebind(Context& context, const MemoryOf& memory_of);

  void record(VkCommandBuffer commands) const;

  [[nodiscard]] const KernelStats& stats() const { return stats_; }

  // The buffers so near the device's range that their guard band could not be bound whole.
  [[nodiscard]] const std::vector<std::string>& unguarded() const { return unguarded_; }

 private:
  // Sets the push constants, and gives a range for each binding. `surplus` gets how many elements
  // of each measured array are guard band.
  std::vector<VkDescriptorBufferInfo> take_arguments(Context& context, const MemoryOf& memory_of,
                                                     std::map<u32, u32>& surplus);
  VkDescriptorBufferInfo own_buffer(Context& context, const Bytes& contents);
  VkDescriptorBufferInfo storage_range(const DeviceMemory& memory, const Pointer& pointer,
                                       const Binding& binding, u64 max_range,
                                       std::map<u32, u32>& surplus);
  void bind_buffers(VkDevice device, const std::vector<VkDescriptorBufferInfo>& ranges);
  void allocate_sets(VkDevice device, u32 bindings);

  const Pipeline* pipeline_ = nullptr;
  Launch launch_;
  Interface interface_;
  Bytes push_constants_;
  std::list<DeviceMemory> own_buffers_;  // uniform blocks, and stand-ins for null pointers
  Owned<VkDescriptorPool> pool_;
  std::vector<VkDescriptorSet> sets_;  // freed with the pool
  KernelStats stats_;
  std::vector<std::string> unguarded_;
};

}  // namespace lanewise::vulkan
