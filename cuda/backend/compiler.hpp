#pragma once

#include <string>

#include "common/plan/code.hpp"
#include "common/plan/kernel_stats.hpp"

namespace lanewise::cuda {

struct CompiledKernel {
  std::string cubin;
  std::string symbol;  // the kernel's mangled name
  KernelStats stats;   // what the runtime does not report: spills and code size
};

// "NVRTC 13.0". Throws Unsupported if the library cannot be found. Needs no GPU.
std::string compiler_version();

// Machine code for sm_<architecture>, through the disk cache. Throws InputError with the log.
CompiledKernel compile(const Code& code, int architecture);

}  // namespace lanewise::cuda
