#include "cuda/frontend/inspect.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "cuda/frontend/arguments.hpp"
#include "cuda/frontend/launch_limits.hpp"
#include "cuda/frontend/objects.hpp"
#include "cuda/frontend/source_text.hpp"
#include "cuda/frontend/toolkit.hpp"

namespace lanewise::cuda {
namespace {

constexpr int kArchitectureWithoutGpu = 90;

Code with_line_numbers(Code code) {
  code.options.emplace_back("-lineinfo");
  return code;
}

}  // namespace

Translation translate_without_gpu(const Code& code) {
  if (code.compiler != Compiler::none)
    return translate(with_line_numbers(code), kArchitectureWithoutGpu);
  try {
    return translate(code,
                     std::max(kArchitectureWithoutGpu, target_of(code.source.text).architecture));
  } catch (const Unsupported&) {
    return {.ptx = code.source.text};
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
    if (is_new) {
      kernel = compile_without_gpu(pass.cuda->code);
      for (const std::string& note : notes_on(pass.cuda->code)) add_once(found.notes, note);
    }
    pack_arguments(
        with_objects(*pass.cuda, kernel.entry, plan.buffers, [](auto&&...) { return 0; }),
        kernel.entry, [](const Pointer&) { return 0; });
    if (!pass.cuda->constant_memory.empty()) {
      constant_copies(*pass.cuda, ptx_constants(kernel.ptx), plan.buffers);
    }

    KernelStats stats = kernel.stats;
    if (stats.shared_bytes) *stats.shared_bytes += pass.cuda->shared_bytes;
    const auto refusal = launch_refusal(kernel, {pass.cuda->grid,
                                                 pass.cuda->block,
                                                 pass.cuda->shared_bytes,
                                                 {},
                                                 kernel.entry.is_cooperative});
    // An empty grid is left out, and never launched.
    if (refusal && refusal->cause != LaunchRefusal::Cause::empty)
      add_once(found.refusals, fmt::format("{}: {}", pass.cuda->code.entry, to_string(*refusal)));
    add_occupancy(kH100, pass.cuda->block.volume(), stats);
    if (found.kernels.empty() || found.kernels.back() != stats) found.kernels.push_back(stats);
  }
  return found;
}

}  // namespace lanewise::cuda
