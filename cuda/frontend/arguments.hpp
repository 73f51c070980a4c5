#pragma once

#include <functional>
#include <vector>

#include "common/plan/plan.hpp"
#include "cuda/frontend/ptx.hpp"

namespace lanewise::cuda {

// The bytes of each argument, with a struct laid out as C does it. Throws InputError, naming what
// disagrees, unless they fit the kernel's parameters.
std::vector<Bytes> pack_arguments(const Launch& launch, const KernelSignature& kernel,
                                  const std::function<u64(const Pointer&)>& address_of);

// A buffer that is copied to the start of a __constant__ variable before a launch.
struct ConstantCopy {
  std::string symbol;      // as the PTX has it
  std::size_t buffer = 0;  // its position in the plan
};

// Throws InputError for a variable that the kernel's source lacks, or that is too small.
std::vector<ConstantCopy> constant_copies(const Launch& launch,
                                          std::span<const ConstantVariable> variables,
                                          std::span<const Buffer> buffers);

}  // namespace lanewise::cuda
