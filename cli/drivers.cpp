#include "cli/drivers.hpp"

#include "common/error.hpp"
#include "cuda/backend/driver.hpp"
#include "vulkan/driver.hpp"

namespace lanewise::cli {

std::unique_ptr<Driver> load_driver(Api api, const DriverOptions& options) {
  if (api == Api::vulkan) return vulkan::load_driver(options);
#ifdef LANEWISE_HAS_CUDA
  return cuda::load_driver();
#else
  throw Unsupported(
      "this build is Vulkan-only; install CUDA Toolkit 13, put its nvcc on PATH and build again");
#endif
}

}  // namespace lanewise::cli
