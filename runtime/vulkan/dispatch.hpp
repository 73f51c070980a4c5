#pragma once

#include "runtime/vulkan/pipeline.hpp"
#include "runtime/vulkan/queue.hpp"

namespace lanewise::runtime::icd {

// What a command buffer has bound for its next dispatch. A set's descriptors are read only when
// that runs, since some may be updated until then.
struct BoundState {
  struct Set {
    std::shared_ptr<const DescriptorSet> descriptors;
    std::vector<u32> dynamic_offsets;
  };

  std::shared_ptr<Pipeline> pipeline;
  std::map<u32, Set> sets;
  std::array<std::byte, kMostPushBytes> push_constants{};
  PushMask pushed;
};

void dispatch(Queue& queue, const BoundState& bound, Dim3 grid, Dim3 first_block = {0, 0, 0});
void dispatch_indirect(Queue& queue, const BoundState& bound, sim::Range counts);

}  // namespace lanewise::runtime::icd
