#include "cuda/frontend/nvrtc_library.hpp"

#include <vector>

#include "common/error.hpp"
#include "common/io/shared_library.hpp"
#include "common/text.hpp"

namespace lanewise::cuda {
namespace {

namespace fs = std::filesystem;

SharedLibrary open_library() {
  using enum SharedLibrary::Search;
  try {
    return {{"libnvrtc.so.13", "libnvrtc.so.12"},
            toolkit_roots(),
            environment("LANEWISE_CUDA_HOME") ? roots_only : roots_and_system};
  } catch (const Unsupported&) {
    throw Unsupported("NVRTC was not found; {}", kHowToGetCuda);
  }
}

template <class Signature>
void resolve(const SharedLibrary& library, const char* name, Signature*& function) {
  function = library.function<Signature>(name);
}

Nvrtc load() {
  const SharedLibrary library = open_library();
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
  nvrtc.has_cache = std::pair(major, minor) >= std::pair(12, 9);
  nvrtc.has_time_trace = major >= 13;

  std::error_code error;
  const fs::path file = fs::canonical(library.file(), error);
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
