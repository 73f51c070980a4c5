#pragma once

#include <deque>

#include "common/backend/backend.hpp"
#include "common/backend/pass_names.hpp"
#include "vulkan/backend/dispatch.hpp"

namespace lanewise::vulkan {

class QueueWorkload final : public Workload {
 public:
  QueueWorkload(Context& context, PipelineCache& pipelines, const Plan& plan);

  Memory& memory(std::size_t buffer) override { return memories_.at(buffer); }
  std::vector<Finding> run() override;
  void checkpoint() override;
  void relocate() override;
  std::vector<double> time(std::size_t samples, Workload* prelude,
                           std::span<const std::size_t> splits) override;
  [[nodiscard]] std::vector<KernelStats> stats() const override;
  [[nodiscard]] std::vector<Note> notes() const override;

 private:
  [[nodiscard]] Dispatch::MemoryOf memory_of() const;

  // Calls `between` with the index of each dispatch but the first, before it.
  void record(VkCommandBuffer commands, const std::function<void(std::size_t)>& between = {}) const;

  Context& context_;
  std::vector<Buffer> buffers_;
  std::deque<DeviceMemory> memories_;
  Images images_{context_, buffers_, memory_of()};
  std::deque<Dispatch> dispatches_;
  PassNames passes_;
};

}  // namespace lanewise::vulkan
