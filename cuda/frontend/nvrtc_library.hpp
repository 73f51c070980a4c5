#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lanewise::cuda {

constexpr const char* kHowToGetCuda =
    "scripts/run.sh fetches NVIDIA's compiler, or set CUDA_HOME to a CUDA Toolkit 12.4 or later";

// Where a CUDA Toolkit may be, the likeliest first. None is relative: the current folder may hold
// anyone's files.
std::vector<std::filesystem::path> toolkit_roots();

// NVRTC, opened at run time so that the program also starts without a CUDA Toolkit.
struct Nvrtc {
  // Throws Unsupported if it is not installed.
  static const Nvrtc& get();

  // As nvrtc.h declares them, which is not needed to build.
  struct Program;
  using Status = int;
  static constexpr Status kSuccess = 0;
  static constexpr Status kInvalidOption = 5;
  static constexpr Status kCompilationFailed = 6;
  using GetSize = Status (*)(Program*, std::size_t*);
  using GetBytes = Status (*)(Program*, char*);

  const char* (*error_string)(Status);
  Status (*create_program)(Program**, const char* text, const char* name, int headers,
                           const char* const* texts, const char* const* names);
  Status (*destroy_program)(Program**);
  Status (*add_name_expression)(Program*, const char*);
  Status (*compile_program)(Program*, int options, const char* const*);
  Status (*lowered_name)(Program*, const char*, const char**);
  GetSize log_size;
  GetBytes log;
  GetSize ptx_size;
  GetBytes ptx;
  GetSize cubin_size;
  GetBytes cubin;

  bool has_cache;
  bool has_time_trace;
  std::string version;
  std::string identity;  // tells apart builds that report the same version
  std::optional<std::filesystem::path> include_folder;
};

}  // namespace lanewise::cuda
