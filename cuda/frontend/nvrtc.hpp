#pragma once

#include <string>

#include "cuda/frontend/compiler.hpp"

namespace lanewise::cuda {

// NVRTC's build and options, for the cache's key. Throws Unsupported if it is not installed.
std::string nvrtc_identity(const Code& code, int architecture);

// Throws Rejection.
Translation run_nvrtc(const Code& code, int architecture, Dependencies& read);

}  // namespace lanewise::cuda
