#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/plan/plan.hpp"

namespace lanewise::cuda {

// Where one call finds its memory.
struct BaselineCall {
  std::span<std::byte* const> buffers;  // in the baseline's order
  std::byte* temporary = nullptr;
  cudaStream_t stream = nullptr;
};

// One way to call a routine. Which is the fastest depends on the card and on the size.
struct BaselineForm {
  using Step = std::function<cudaError_t(const BaselineCall&)>;

  std::string name;
  std::size_t temporary_bytes = 0;
  Step run;
  Step set_up;  // if there is one, it comes before each run and is not timed
};

struct LibraryRoutine {
  std::string name;
  std::string build;  // "CUB 3.0.1, sm_90"
  std::vector<BaselineForm> forms;
};

// What does the baseline's job on the current device. Throws Unsupported if nothing can.
LibraryRoutine library_routine(const Baseline& baseline);

}  // namespace lanewise::cuda
