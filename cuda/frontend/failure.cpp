#include "cuda/frontend/failure.hpp"

#include <algorithm>

#include "common/lists.hpp"
#include "common/plan/macros.hpp"
#include "common/text.hpp"

namespace lanewise::cuda {
namespace {

// A name that ends in a slash stands for a folder.
constexpr const char* kToolkitHeaders =
    "builtin_types.h cooperative_groups.h cooperative_groups/ crt/ cub/ cublas.h cublas_api.h "
    "cublas_v2.h cublasLt.h cuComplex.h cuda.h cuda/std/ cuda_awbarrier.h cuda_bf16.h cuda_fp16.h "
    "cuda_fp4.h cuda_fp6.h cuda_fp8.h cuda_pipeline.h cuda_pipeline_primitives.h "
    "cuda_profiler_api.h cuda_runtime.h cuda_runtime_api.h cufft.h curand.h curand_kernel.h "
    "cusolverDn.h cusparse.h device_functions.h device_launch_parameters.h driver_types.h "
    "library_types.h math_constants.h mma.h nv/ nvrtc.h nvtx3/ thrust/ vector_functions.h "
    "vector_types.h";

constexpr const char* kSystemHeaders =
    "assert.h bits/ complex.h ctype.h errno.h fcntl.h fenv.h float.h inttypes.h limits.h locale.h "
    "malloc.h math.h memory.h omp.h pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h "
    "stdio.h "
    "stdlib.h string.h sys/ time.h unistd.h wchar.h";

bool is_among(std::string_view header, std::string_view list) {
  return std::ranges::any_of(split(list, ' '), [&](const std::string& name) {
    return name.ends_with('/') ? header.starts_with(name) : header == name;
  });
}

// As C++'s headers are, and libcu++'s.
bool is_bare(std::string_view header) {
  return !header.empty() && header.find_first_of("./") == std::string_view::npos;
}

// The header that NVRTC's log, or the host compiler's, says is missing.
std::string_view missing_header(std::string_view log) {
  for (const std::string_view lead : {"open source file \"", "fatal error: "}) {
    const std::size_t at = log.find(lead);
    if (at == std::string_view::npos) continue;
    log.remove_prefix(at + lead.size());
    return log.substr(0, log.find_first_of("\":"));
  }
  return {};
}

std::vector<std::string> undefined_macros(const std::string& log) {
  constexpr std::string_view kLead = "identifier \"";
  std::vector<std::string> names;
  for (const std::string& line : split(log, '\n')) {
    const std::size_t end = line.find("\" is undefined");
    const std::size_t lead = line.find(kLead);
    if (end == std::string::npos || lead > end) continue;
    const std::string name = line.substr(lead + kLead.size(), end - lead - kLead.size());
    if (looks_like_macro(name)) add_once(names, name);
  }
  return names;
}

}  // namespace

bool needs_host_compiler(const Rejection& rejection) {
  const std::string_view log = rejection.what();
  const std::string_view header = missing_header(log);
  return is_bare(header) || is_among(header, kSystemHeaders) ||
         log.find("not allowed in JIT mode") != std::string::npos;
}

void fail_to_compile(const Code& code, const std::string& log) {
  constexpr std::string_view kLibcu = "cuda/";
  const std::string_view header = missing_header(log);
  if (is_among(header, kToolkitHeaders) ||
      (header.starts_with(kLibcu) && is_bare(header.substr(kLibcu.size())))) {
    throw Unsupported("{} needs the CUDA Toolkit's {}, which is not installed", code.source.name,
                      header);
  }
  if (const auto names = undefined_macros(log); !names.empty())
    throw UndefinedMacros(code, log, names);
  throw InputError("{} does not compile:\n{}", code.source.name, log);
}

}  // namespace lanewise::cuda
