#pragma once

#include <nvrtc.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lanewise::cuda {

// Where a CUDA Toolkit may be, the likeliest first.
std::vector<std::filesystem::path> toolkit_roots();

// NVRTC, opened at run time so that the program also starts without a CUDA Toolkit.
struct Nvrtc {
  // Throws Unsupported if it is not installed.
  static const Nvrtc& get();

  decltype(&nvrtcGetErrorString) error_string;
  decltype(&nvrtcCreateProgram) create_program;
  decltype(&nvrtcDestroyProgram) destroy_program;
  decltype(&nvrtcAddNameExpression) add_name_expression;
  decltype(&nvrtcCompileProgram) compile_program;
  decltype(&nvrtcGetLoweredName) lowered_name;
  decltype(&nvrtcGetProgramLogSize) log_size;
  decltype(&nvrtcGetProgramLog) log;
  decltype(&nvrtcGetPTXSize) ptx_size;
  decltype(&nvrtcGetPTX) ptx;
  decltype(&nvrtcGetCUBINSize) cubin_size;
  decltype(&nvrtcGetCUBIN) cubin;

  std::string version;
  std::string identity;  // tells apart builds that report the same version
  std::optional<std::filesystem::path> include_folder;
};

}  // namespace lanewise::cuda
