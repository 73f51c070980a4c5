#include "cuda/backend/nvrtc_library.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <vector>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise::cuda {
namespace {

namespace fs = std::filesystem;

// Never closed: it serves until the process ends.
void* open_library() {
  const std::string name = fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000);
  for (const fs::path& root : toolkit_roots()) {
    for (const char* folder : {"lib64", "lib"}) {
      if (void* library = dlopen((root / folder / name).c_str(), RTLD_NOW)) return library;
    }
  }
  if (void* library = dlopen(name.c_str(), RTLD_NOW)) return library;
  throw Unsupported("{} was not found; install CUDA Toolkit {}, or set CUDA_HOME to it", name,
                    CUDART_VERSION / 1000);
}

template <class Function>
void resolve(void* library, const char* name, Function& function) {
  function = reinterpret_cast<Function>(dlsym(library, name));
  if (function == nullptr)
    throw Unsupported("NVRTC lacks {}; install the CUDA Toolkit again", name);
}

Nvrtc load() {
  void* const library = open_library();
  Nvrtc nvrtc{};
  decltype(&nvrtcVersion) version = nullptr;
  resolve(library, "nvrtcVersion", version);
  resolve(library, "nvrtcGetErrorString", nvrtc.error_string);
  resolve(library, "nvrtcCreateProgram", nvrtc.create_program);
  resolve(library, "nvrtcDestroyProgram", nvrtc.destroy_program);
  resolve(library, "nvrtcAddNameExpression", nvrtc.add_name_expression);
  resolve(library, "nvrtcCompileProgram", nvrtc.compile_program);
  resolve(library, "nvrtcGetLoweredName", nvrtc.lowered_name);
  resolve(library, "nvrtcGetProgramLogSize", nvrtc.log_size);
  resolve(library, "nvrtcGetProgramLog", nvrtc.log);
  resolve(library, "nvrtcGetPTXSize", nvrtc.ptx_size);
  resolve(library, "nvrtcGetPTX", nvrtc.ptx);
  resolve(library, "nvrtcGetCUBINSize", nvrtc.cubin_size);
  resolve(library, "nvrtcGetCUBIN", nvrtc.cubin);

  int major = 0;
  int minor = 0;
  version(&major, &minor);
  nvrtc.version = fmt::format("NVRTC {}.{}", major, minor);

  Dl_info info{};
  dladdr(reinterpret_cast<void*>(version), &info);
  std::error_code error;
  const fs::path file = fs::canonical(info.dli_fname, error);
  nvrtc.identity =
      fmt::format("{} {} {}", nvrtc.version, file.filename().string(), fs::file_size(file, error));

  std::vector<fs::path> roots = toolkit_roots();
  roots.insert(roots.begin(), file.parent_path().parent_path());
  for (const fs::path& root : roots) {
    if (!nvrtc.include_folder && fs::exists(root / "include/cuda_runtime.h", error))
      nvrtc.include_folder = root / "include";
  }
  return nvrtc;
}

}  // namespace

std::vector<fs::path> toolkit_roots() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment(variable)) roots.emplace_back(*root);
  }
  roots.insert(roots.end(), {LANEWISE_CUDA_ROOT, "/usr/local/cuda", "/opt/cuda", "/usr"});
  return roots;
}

const Nvrtc& Nvrtc::get() {
  static const Nvrtc nvrtc = load();
  return nvrtc;
}

}  // namespace lanewise::cuda
