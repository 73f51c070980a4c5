#pragma once

// The CUDA Toolkit's programs, for the sources that NVRTC cannot take.

#include <string>

#include "cuda/frontend/compiler.hpp"

namespace lanewise::cuda {

// Where the program is, and which build. Throws Unsupported if it is missing.
std::string tool_identity(const std::string& name);

// For a source that needs a host compiler too. Only its device code is kept.
Translation run_nvcc(const Code& code, int architecture, Dependencies& read);

// For a source that is PTX.
Translation run_ptxas(const Code& code, int architecture);

// Machine code for a target such as "sm_90", as a line for each instruction.
std::string run_nvdisasm(std::string_view binary, const std::string& target);

}  // namespace lanewise::cuda
