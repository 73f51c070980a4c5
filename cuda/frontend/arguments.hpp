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

}  // namespace lanewise::cuda
