#include "cuda/frontend/inspect.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "cuda/frontend/arguments.hpp"

namespace lanewise::cuda {
namespace {

constexpr int kArchitectureWithoutGpu = 90;

constexpr std::array<std::string_view, 25> kToolkitHeaders{"builtin_types.h",
                                                           "cooperative_groups",
                                                           "crt/",
                                                           "cub/",
                                                           "cublas",
                                                           "cuComplex.h",
                                                           "cuda.h",
                                                           "cuda/",
                                                           "cuda_awbarrier",
                                                           "cuda_bf16.h",
                                                           "cuda_fp",
                                                           "cuda_pipeline",
                                                           "cuda_runtime",
                                                           "cufft",
                                                           "curand",
                                                           "device_functions.h",
                                                           "device_launch_parameters.h",
                                                           "driver_types.h",
                                                           "library_types.h",
                                                           "math_constants.h",
                                                           "mma.h",
                                                           "nv/",
                                                           "thrust/",
                                                           "vector_functions.h",
                                                           "vector_types.h"};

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

Code with_line_numbers(Code code) {
  if (code.compiler != Compiler::none) code.options.emplace_back("-lineinfo");
  return code;
}

}  // namespace

Translation translate_without_gpu(const Code& code) {
  try {
    return translate(with_line_numbers(code), kArchitectureWithoutGpu);
  } catch (const Unsupported&) {
    if (code.compiler != Compiler::none) throw;
    return {.ptx = code.source.text};
  } catch (const InputError& error) {
    const std::string_view header = missing_header(error.what());
    if (std::ranges::none_of(kToolkitHeaders,
                             [&](auto start) { return header.starts_with(start); }))
      throw;
    throw Unsupported("{} needs the CUDA Toolkit's {}, which is not installed", code.source.name,
                      header);
  }
}

CompiledKernel compile_without_gpu(const Code& code) {
  return kernel_in(translate_without_gpu(code), code);
}

MachineCode machine_code(const Launch& launch, int architecture) {
  CompiledKernel kernel = compile(launch.code, architecture);
  kernel.stats.shared_bytes = kernel.stats.shared_bytes.value_or(0) + launch.shared_bytes;
  return {.binary = std::string(code_section(kernel.cubin, kernel.entry.symbol)),
          .target = fmt::format("sm_{}", architecture),
          .figures = figures_of(kernel.stats)};
}

MachineCode machine_code_without_gpu(const Launch& launch) {
  return machine_code(launch, kArchitectureWithoutGpu);
}

Inspection inspect(const Plan& plan) {
  Inspection found;
  std::map<std::string, CompiledKernel> compiled;  // A pass may be repeated thousands of times.
  for (const Pass& pass : plan.passes) {
    if (!pass.cuda) continue;
    const auto [place, is_new] = compiled.try_emplace(pass.cuda->code.fingerprint());
    CompiledKernel& kernel = place->second;
    if (is_new) kernel = compile_without_gpu(pass.cuda->code);
    pack_arguments(*pass.cuda, kernel.entry, [](const Pointer&) { return 0; });
    if (!pass.cuda->constant_memory.empty()) {
      constant_copies(*pass.cuda, ptx_constants(kernel.ptx), plan.buffers);
    }

    KernelStats stats = kernel.stats;
    if (stats.shared_bytes) *stats.shared_bytes += pass.cuda->shared_bytes;
    if (found.kernels.empty() || found.kernels.back() != stats) found.kernels.push_back(stats);
  }
  return found;
}

}  // namespace lanewise::cuda
