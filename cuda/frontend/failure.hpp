#pragma once

// Whose fault a failed compile is. A compiler says so only in its log.

#include <stdexcept>
#include <string>

#include "common/plan/code.hpp"

namespace lanewise::cuda {

// A compiler ran, and refused the source. It holds the log.
struct Rejection : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Whether NVRTC stopped at what only nvcc can take: a standard header, or host code.
bool needs_host_compiler(const Rejection& rejection);

// Throws Unsupported if a header of the CUDA Toolkit is not installed, and else InputError.
[[noreturn]] void fail_to_compile(const Code& code, const std::string& log);

}  // namespace lanewise::cuda
