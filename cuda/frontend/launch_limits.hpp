#pragma once

// The launches that CUDA refuses. Needs no GPU.

#include <optional>
#include <string>

#include "common/plan/residency.hpp"
#include "cuda/frontend/compiler.hpp"

namespace lanewise::cuda {

// What a kernel can have without asking for more with cudaFuncSetAttribute.
constexpr u64 kSharedBytesUnasked = 48 << 10;

// An H100's, unless they are set.
struct CardLimits {
  Dim3 grid{2147483647, 65535, 65535};
  Dim3 block{1024, 1024, 64};
  u64 block_threads = 1024;
  u64 shared_bytes = 227 << 10;  // for one block of a kernel that asks
  SmLimits sm = kH100;
  u64 sm_count = 132;
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  u64 shared_bytes = 0;                     // dynamic
  std::optional<u64> shared_bytes_granted;  // unless set, the kernel has asked for all there is
  bool is_cooperative = false;
};

struct LaunchRefusal {
  enum class Cause {
    empty,           // an extent of the grid or the block is 0
    grid,            // along some axis
    block,           // likewise
    block_threads,   // in all
    launch_bounds,   // __launch_bounds__, or .maxntid
    required_block,  // .reqntid
    registers,
    shared_memory,          // static and dynamic together
    shared_memory_unasked,  // dynamic, over what was granted
    not_resident,           // All blocks of a cooperative launch must be, at once.
  };

  Cause cause = Cause::empty;
  Dim3 asked;  // A count of threads or bytes is in x.
  Dim3 allowed;
  u64 registers = 0;  // for each thread

  bool operator==(const LaunchRefusal&) const = default;
};

// Why CUDA would refuse the launch, if it would. Figures that the assembler has not given are not
// judged. Pass the optimised kernel: with -G it has other registers.
std::optional<LaunchRefusal> launch_refusal(const CompiledKernel& kernel, const LaunchShape& launch,
                                            const CardLimits& card = {});

// "a block of 256 threads is over the kernel's __launch_bounds__ of 128"
std::string to_string(const LaunchRefusal& refusal);

// What cudaFuncGetAttributes gives as maxThreadsPerBlock.
u64 most_threads(const CompiledKernel& kernel, const CardLimits& card = {});

}  // namespace lanewise::cuda
