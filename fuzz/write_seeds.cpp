// write_seeds FOLDER: the SPIR-V and the PTX of one small case of each exercise, for the fuzzer to
// start from.

#include "common/io/files.hpp"
#include "common/run/run_case.hpp"
#include "course/lessons/small_case.hpp"
#include "course/selection/selection.hpp"
#include "cuda/frontend/inspect.hpp"
#include "vulkan/frontend/compiler.hpp"

int main(int argc, char** argv) {
  using namespace lanewise;
  if (argc != 2) return 2;
  const std::filesystem::path folder = argv[1];
  std::set<std::string> done;
  const Device device = nominal_device();
  for (const Case& request : Selection({.what = {"*"}}).cases(device)) {
    const bool is_small = request.edge || request.exercise.starts_with("op-");
    if (!is_small || !done.insert(request.exercise).second) continue;
    try {
      const Pass pass = plan_case(request, device).passes.at(0);
      if (pass.vulkan) {
        const vulkan::Spirv words = vulkan::compile(pass.vulkan->code);
        write_file(folder / (request.exercise + ".spv"), {std::as_bytes(std::span(words))});
      }
      if (pass.cuda) {
        write_file(folder / (request.exercise + ".ptx"),
                   {bytes_of(cuda::translate_without_gpu(pass.cuda->code).ptx)});
      }
    } catch (const Error& cause) {
      fmt::print(stderr, "no seed from {}: {}\n", request.name(), cause.what());
    }
  }
}
