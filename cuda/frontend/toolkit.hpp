#pragma once

// The CUDA Toolkit's programs, for the sources that NVRTC cannot take.

#include <string>

#include "cuda/frontend/compiler.hpp"

namespace lanewise::cuda {

// Where the program is, and which build. Throws Unsupported if it is missing.
std::string tool_identity(const std::string& name);

// Whether each is one of the options that nvcc may be given.
bool nvcc_takes(std::span<const std::string> options);

// For a source that needs a host compiler too. The first keeps only its device code, and the second
// makes an executable. Both throw Rejection, and Unsupported if nvcc is missing or does not work.
Translation run_nvcc(const Code& code, int architecture, Dependencies& read);
std::string link_with_nvcc(const Code& code, Dependencies& read);

// ".target sm_90a"
struct PtxTarget {
  int architecture = 0;
  std::string suffix;
};

PtxTarget target_of(std::string_view ptx);

// For a source that is PTX. Throws Rejection, and Unsupported if it is too new.
Translation run_ptxas(const Code& code, int architecture);

// Machine code for a target such as "sm_90", as a line for each instruction.
std::string run_nvdisasm(std::string_view binary, const std::string& target);

}  // namespace lanewise::cuda
