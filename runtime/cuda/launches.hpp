#pragma once

#include "runtime/cuda/device.hpp"

namespace lanewise::cudart {

// Copies the arguments, and refuses a launch that CUDA would.
Node node_for(Device& device, const KernelNode& launch, u64 shared_bytes,
              bool is_cooperative = false);
Node node_for(const HostNode& callback);

}  // namespace lanewise::cudart
