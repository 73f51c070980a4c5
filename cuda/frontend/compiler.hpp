#pragma once

#include <string>

#include "common/plan/code.hpp"
#include "common/plan/kernel_stats.hpp"
#include "cuda/frontend/ptx.hpp"

namespace lanewise::cuda {

// What a compiler makes of a whole source.
struct Translation {
  std::string symbol;  // of the kernel, if it is a template
  std::string log;
  std::string ptx;
  std::string cubin;
};

struct CompiledKernel {
  std::string cubin;
  std::string ptx;
  KernelSignature entry;
  KernelStats stats;  // as the assembler gives them
};

// A template has to be instantiated by name. Any other kernel is looked up in the PTX, where its
// name cannot be mistaken for a built-in function's.
inline bool names_template(const Code& code) { return code.entry.ends_with('>'); }

// Whether the code's own options include one whose name holds `word`.
bool has_option(const Code& code, std::string_view word);

// The machine code of one of a cubin's kernels.
std::string_view code_section(std::string_view cubin, const std::string& symbol);

// "NVRTC 13.0". Throws Unsupported if the library cannot be found. Needs no GPU.
std::string compiler_version();

// For sm_<architecture>, through the disk cache. A user's source that NVRTC cannot take goes
// to nvcc. Both throw InputError with the log, and Unsupported if a compiler or one of the
// toolkit's headers is not installed.
Translation translate(const Code& code, int architecture);
CompiledKernel compile(const Code& code, int architecture);

// The one that `code` names. Without a cubin, its figures are not known.
CompiledKernel kernel_in(const Translation& made, const Code& code);

}  // namespace lanewise::cuda
