#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "common/plan/plan.hpp"
#include "vulkan/backend/images.hpp"
#include "vulkan/backend/pipeline_cache.hpp"

namespace lanewise::vulkan {

// One pass, with its arguments matched to the shader's bindings and push constants.
class Dispatch {
 public:
  using MemoryOf = Images::MemoryOf;

  // Throws InputError, naming what disagrees, unless the launch fits the shader.
  Dispatch(Context& context, PipelineCache& pipelines, const Launch& launch,
           const MemoryOf& memory_of, Images& images);

  // After its buffers have moved.
  void rebind(Context& context, const MemoryOf& memory_of);

  void record(VkCommandBuffer commands) const;

  [[nodiscard]] const KernelStats& stats() const { return stats_; }

  // The buffers so near the device's range that their guard band could not be bound whole.
  [[nodiscard]] const std::vector<std::string>& unguarded() const { return unguarded_; }

 private:
  // By binding and element. One that the shader never uses may have none.
  using Descriptors = std::vector<std::vector<DescriptorInfo>>;

  // Sets the push constants, and gives the descriptors. `surplus` gets how many elements of each
  // measured array are guard band.
  Descriptors take_arguments(Context& context, const MemoryOf& memory_of,
                             std::map<u32, u32>& surplus);
  VkDescriptorBufferInfo buffer_range(Context& context, const MemoryOf& memory_of,
                                      const Binding& binding,
                                      const std::variant<Pointer, Bytes>& given,
                                      std::map<u32, u32>& surplus);
  VkDescriptorBufferInfo own_buffer(Context& context, const Bytes& contents);
  VkDescriptorBufferInfo storage_range(const DeviceMemory& memory, const Pointer& pointer,
                                       const Binding& binding, u64 max_range,
                                       std::map<u32, u32>& surplus);
  void write_sets(VkDevice device, const Descriptors& descriptors);
  void allocate_sets(VkDevice device);

  const Pipeline* pipeline_ = nullptr;
  Launch launch_;
  Images& images_;
  Interface interface_;
  Bytes push_constants_;
  std::list<DeviceMemory> own_buffers_;  // uniform blocks, and stand-ins for null pointers
  Owned<VkDescriptorPool> pool_;
  std::vector<VkDescriptorSet> sets_;  // freed with the pool
  KernelStats stats_;
  std::vector<std::string> unguarded_;
};

}  // namespace lanewise::vulkan
