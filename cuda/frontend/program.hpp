#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace lanewise::cuda {

// Builds a whole program with nvcc, through the disk cache. It uses the shared runtime, and holds
// its kernels for sm_90, also as PTX with line numbers. A define is NAME or NAME=VALUE. Throws
// InputError with the log, or Unsupported if nvcc is not installed.
void build_program(const std::filesystem::path& source, std::span<const std::string> defines,
                   std::span<const std::string> include_folders,
                   const std::filesystem::path& executable, bool is_optimised = true);

}  // namespace lanewise::cuda
