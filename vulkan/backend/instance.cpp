#include "vulkan/backend/instance.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "common/error.hpp"
#include "common/io/cache.hpp"
#include "common/text.hpp"

namespace lanewise::vulkan {
namespace {

constexpr const char* kValidationLayer = "VK_LAYER_KHRONOS_validation";

[[noreturn]] void fail_without_driver() {
  throw Unsupported(
      "no Vulkan driver was found; install the GPU's, or mesa-vulkan-drivers for one that runs on "
      "the CPU");
}

// Mesa 22.3 leaves lavapipe's vector width out of its cache key, and would silently run code that
// was compiled for another width. So each width gets a cache of its own.
void separate_mesa_caches() {
  std::optional<std::filesystem::path> root = environment("MESA_SHADER_CACHE_DIR");
  if (!root) root = cache_folder();
  const std::string leaf = "mesa-" + environment("LP_NATIVE_VECTOR_WIDTH").value_or("native");
  std::error_code error;
  if (root && root->filename() != leaf) *root /= leaf;
  if (root) std::filesystem::create_directories(*root, error);
  // Mesa maps its index into memory, and crashes on writing to it if the disk has no room.
  constexpr std::uintmax_t kLeastRoom = 16 << 20;
  if (root && !error && std::filesystem::space(*root, error).available >= kLeastRoom && !error) {
    setenv("MESA_SHADER_CACHE_DIR", root->c_str(), 1);
  } else {
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  }
}

void require_validation_layer() {
  const auto layers = enumerate<VkLayerProperties>(vkEnumerateInstanceLayerProperties);
  const auto is_validation = [](const VkLayerProperties& layer) {
    return std::string_view(layer.layerName) == kValidationLayer;
  };
  if (std::ranges::none_of(layers, is_validation)) {
    throw EnvironmentError("--validate needs {}; install vulkan-validationlayers",
                           kValidationLayer);
  }
}

// Layers that are older than our headers object to the features that we enable and they have not
// heard of. That says nothing of any case.
bool is_about_layers_age(std::string_view message) {
  const auto has = [&](std::string_view part) {
    return message.find(part) != std::string_view::npos;
  };
  return (has("-pNext-pNext") && has("unknown VkStructureType")) ||
         (has("Device Extension") && has("is not supported by this layer"));
}

}  // namespace

Instance::Instance(bool validate) {
  separate_mesa_caches();
  if (volkInitialize() != VK_SUCCESS) {
    throw Unsupported("the Vulkan loader, libvulkan.so.1, was not found; install libvulkan1");
  }
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "lanewise",
                                      .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};

  constexpr std::array kExtensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                   VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  constexpr auto kSynchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  VkValidationFeaturesEXT features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                   .enabledValidationFeatureCount = 1,
                                   .pEnabledValidationFeatures = &kSynchronization};
  if (validate) {
    require_validation_layer();
    chain(info, features);
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &kValidationLayer;
    info.enabledExtensionCount = count_of(kExtensions);
    info.ppEnabledExtensionNames = kExtensions.data();
  }

  VkInstance instance = VK_NULL_HANDLE;
  const VkResult status = vkCreateInstance(&info, nullptr, &instance);
  if (status == VK_ERROR_INCOMPATIBLE_DRIVER) fail_without_driver();
  check(status, "vkCreateInstance", __FILE__, __LINE__);
  volkLoadInstance(instance);
  instance_ = {instance, [](VkInstance owned) { vkDestroyInstance(owned, nullptr); }};
  if (!validate) return;

  const VkDebugUtilsMessengerCreateInfoEXT messenger_info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = record_message,
      .pUserData = this};
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  LANEWISE_VK(vkCreateDebugUtilsMessengerEXT(instance, &messenger_info, nullptr, &messenger));
  messenger_ = own(instance, messenger, vkDestroyDebugUtilsMessengerEXT);
}

std::vector<VkPhysicalDevice> Instance::physical_devices() const {
  // Drivers that find no hardware of theirs make this fail instead of listing nothing.
  auto devices = enumerate<VkPhysicalDevice>([&](auto* count, auto* items) {
    if (vkEnumeratePhysicalDevices(instance_.get(), count, items) < VK_SUCCESS) *count = 0;
  });
  if (devices.empty()) fail_without_driver();
  return devices;
}

std::vector<std::string> Instance::take_validation_messages() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(messages_, {});
}

VkBool32 Instance::record_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                  VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                  const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
  constexpr std::size_t kMostKept = 5;  // A fault in a timed loop repeats thousands of times.
  if (is_about_layers_age(data->pMessage)) return VK_FALSE;
  auto& instance = *static_cast<Instance*>(self);
  const std::scoped_lock lock(instance.mutex_);
  if (instance.messages_.size() < kMostKept) instance.messages_.emplace_back(data->pMessage);
  return VK_FALSE;
}

}  // namespace lanewise::vulkan
