// What the Vulkan loader calls.

#include <vulkan/vk_icd.h>

#include "runtime/vulkan/commands.hpp"

namespace icd = lanewise::runtime::icd;

extern "C" {

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* pVersion) {
  constexpr uint32_t kVersion = 5;
  if (*pVersion > kVersion) *pVersion = kVersion;
  return icd::has_device() ? VK_SUCCESS : VK_ERROR_INCOMPATIBLE_DRIVER;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance /*instance*/, const char* pName) {
  return icd::find_command(pName, std::nullopt);
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance /*instance*/, const char* pName) {
  return icd::find_command(pName, icd::Level::physical);
}

}  // extern "C"
