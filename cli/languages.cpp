#include "cli/languages.hpp"

#include "common/error.hpp"
#include "cuda/backend/driver.hpp"
#include "cuda/frontend/inspect.hpp"
#include "cuda/frontend/toolkit.hpp"
#include "verify/simulator/backend.hpp"
#include "vulkan/backend/driver.hpp"
#include "vulkan/frontend/inspect.hpp"

namespace lanewise::cli {
namespace {

std::unique_ptr<Driver> load_nvidia_driver(const DriverOptions& /*options*/) {
#ifdef LANEWISE_HAS_CUDA
  return cuda::load_driver();
#else
  throw Unsupported(
      "this build cannot run CUDA on a GPU; build again by scripts/run.sh, or with the nvcc of "
      "CUDA 12.4 or later on PATH");
#endif
}

}  // namespace

const Languages& languages() {
  static const Languages all{.cuda = {cuda::inspect,
                                      {load_nvidia_driver},
                                      std::bind_front(sim::open_simulator, Api::cuda),
                                      cuda::machine_code_without_gpu,
                                      cuda::run_nvdisasm},
                             .vulkan = {vulkan::inspect,
                                        {vulkan::load_driver},
                                        std::bind_front(sim::open_simulator, Api::vulkan)}};
  return all;
}

}  // namespace lanewise::cli
