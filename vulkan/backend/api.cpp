#include "vulkan/backend/api.hpp"

#include "common/error.hpp"

namespace lanewise::vulkan {
namespace {

std::string explain(VkResult status) {
  switch (status) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "too little host memory; use a smaller size";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "too little device memory; use a smaller size or free the GPU";
    case VK_ERROR_DEVICE_LOST: return "the device was lost, as after an illegal address or a hang";
    case VK_ERROR_INITIALIZATION_FAILED: return "initialisation failed; check the driver";
    default: return fmt::format("VkResult {}", static_cast<int>(status));
  }
}

}  // namespace

void check(VkResult status, const char* call, const char* file, int line) {
  if (status >= VK_SUCCESS) return;
  const std::string_view text = call;
  const std::string message = fmt::format("{} failed: {} ({}:{})", text.substr(0, text.find('(')),
                                          explain(status), file, line);
  if (status == VK_ERROR_OUT_OF_DEVICE_MEMORY || status == VK_ERROR_OUT_OF_HOST_MEMORY)
    throw OutOfMemory("{}", message);
  throw EnvironmentError("{}", message);
}

}  // namespace lanewise::vulkan
