#pragma once

#include "runtime/vulkan/dispatch.hpp"

namespace lanewise::runtime::icd {

class CommandBuffer : public ObjectOf<VkCommandBuffer> {
 public:
  void record(std::function<void(Queue&)> run, std::function<bool()> is_ready = {});
  void record(const Steps& steps);

  void reset();
  void end() { has_ended_ = true; }
  // Throws InvalidCall unless it has ended.
  [[nodiscard]] const Steps& finished_steps() const;

  BoundState bound;

 private:
  Steps steps_;
  bool has_ended_ = false;
};

}  // namespace lanewise::runtime::icd
