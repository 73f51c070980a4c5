#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/plan/plan.hpp"
#include "cuda/baselines/cub_calls.hpp"

namespace lanewise::cuda {

using BaselineCall = std::function<cudaError_t(const CubCall&)>;
using AddressOf = std::function<void*(std::string_view buffer)>;

// The routine that `baseline` names, on its buffers.
BaselineCall bind_baseline(const Baseline& baseline, const AddressOf& address_of);

// "CUB 3.0.1, sm_90". Throws Unsupported if the build has no code for the current device.
std::string baseline_build();

}  // namespace lanewise::cuda
