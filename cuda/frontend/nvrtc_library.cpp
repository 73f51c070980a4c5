#include "cuda/frontend/nvrtc_library.hpp"

#include <dlfcn.h>

#include <vector>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise::cuda {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibrary = "libnvrtc.so.13";

// Never closed: it serves until the process ends.
void* open_library() {
  for (const fs::path& root : toolkit_roots()) {
    for (const char* folder : {"lib64", "lib"}) {
      if (void* library = dlopen((root / folder / kLibrary).c_str(), RTLD_NOW)) return library;
    }
  }
  void* const listed = environment("LANEWISE_CUDA_HOME") ? nullptr : dlopen(kLibrary, RTLD_NOW);
  if (listed != nullptr) return listed;
  throw Unsupported(
      "NVRTC ({}) was not found; run scripts/nvrtc.sh, or install CUDA Toolkit 13 and set "
      "CUDA_HOME",
      kLibrary);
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
  Nvrtc::Status (*version)(int*, int*) = nullptr;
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
  if (const auto only = environment("LANEWISE_CUDA_HOME")) {
    roots = {*only};
  } else {
    const fs::path data =
        environment("XDG_DATA_HOME").value_or(environment("HOME").value_or("~") + "/.local/share");
    roots = {environment("CUDA_HOME").value_or(""),
             environment("CUDA_PATH").value_or(""),
             LANEWISE_CUDA_ROOT,
             "/usr/local/cuda",
             "/opt/cuda",
             data / "lanewise/cuda",
             "/usr"};
  }
  std::erase_if(roots, [](const fs::path& root) { return root.is_relative(); });
  return roots;
}

const Nvrtc& Nvrtc::get() {
  static const Nvrtc nvrtc = load();
  return nvrtc;
}

}  // namespace lanewise::cuda
