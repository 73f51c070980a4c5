#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "vulkan/backend/api.hpp"

namespace lanewise::vulkan {

class Instance {
 public:
  // With `validate`, the validation layers run, with synchronization validation on.
  explicit Instance(bool validate);

  [[nodiscard]] std::vector<VkPhysicalDevice> physical_devices() const;
  std::vector<std::string> take_validation_messages();

 private:
  static VKAPI_ATTR VkBool32 VKAPI_CALL record_message(
      VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
      const VkDebugUtilsMessengerCallbackDataEXT* data, void* self);

  std::mutex mutex_;
  std::vector<std::string> messages_;
  Owned<VkInstance> instance_;
  Owned<VkDebugUtilsMessengerEXT> messenger_;
};

}  // namespace lanewise::vulkan
