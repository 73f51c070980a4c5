#include "primitives/tests/host.hpp"

#include <stdexcept>

namespace lanewise::primitives::test {

void check(VkResult result) {
  if (result < 0) throw std::runtime_error("Vulkan's error " + std::to_string(result));
}

void check(LwResult result) {
  if (result != LW_SUCCESS) throw std::runtime_error(lwDescribeResult(result));
}

void barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                               VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &memory, 0, nullptr, 0, nullptr);
}

Host::Host(bool validates, PFN_vkGetInstanceProcAddr loader)
    : instance_(open_instance(validates, loader)),
      messenger_(listen(validates)),
      device_(open_device()),
      library_(open_library()) {}

Owned<VkInstance> Host::open_instance(bool validates, PFN_vkGetInstanceProcAddr loader) {
  check(volkInitialize());
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                              VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const auto hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1,
                                         &hazards};
  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &application};
  if (validates) info = {info.sType, &features, 0, &application, 1, &layer, 2, extensions.data()};
  VkInstance instance{};
  check(vkCreateInstance(&info, nullptr, &instance));
  volkLoadInstance(instance);
  create_info_.target = {loader != nullptr ? loader : vkGetInstanceProcAddr, instance, nullptr,
                         LW_PRIMITIVE_ALL};
  return {instance, [](VkInstance owned) { vkDestroyInstance(owned, nullptr); }};
}

Owned<VkDebugUtilsMessengerEXT> Host::listen(bool validates) {
  const VkDebugUtilsMessengerCreateInfoEXT info{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback =
          [](auto, auto, const auto* data, void* user) {
            Host& host = *static_cast<Host*>(user);
            const std::lock_guard lock(host.messages_mutex_);
            host.messages_.emplace_back(data->pMessage);
            return VkBool32{VK_FALSE};
          },
      .pUserData = this};
  VkDebugUtilsMessengerEXT messenger{};
  if (validates) check(vkCreateDebugUtilsMessengerEXT(instance_.get(), &info, nullptr, &messenger));
  return {messenger,
          [this](auto owned) { vkDestroyDebugUtilsMessengerEXT(instance_.get(), owned, nullptr); }};
}

Owned<VkDevice> Host::open_device() {
  std::array<VkPhysicalDevice, 16> all{};
  u32 count = all.size();
  check(vkEnumeratePhysicalDevices(instance_.get(), &count, all.data()));
  for (VkPhysicalDevice physical : std::span(all).first(count)) {
    create_info_.target.physicalDevice = physical;
    vkGetPhysicalDeviceProperties(physical, &properties_);
    if (properties_.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) break;
  }
  check(lwGetRequirements(&create_info_.target, &needs_));

  // Every driver that these run on computes in its first family.
  static constexpr float kPriority = 1;
  static constexpr VkDeviceQueueCreateInfo kQueue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &kPriority};
  device_info_ = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                  .pNext = &needs_.features,
                  .queueCreateInfoCount = 1,
                  .pQueueCreateInfos = &kQueue,
                  .enabledExtensionCount = needs_.extensionCount,
                  .ppEnabledExtensionNames = needs_.extensionNames};
  check(vkCreateDevice(create_info_.target.physicalDevice, &device_info_, nullptr,
                       &create_info_.device));
  create_info_.pDeviceCreateInfo = &device_info_;
  return {create_info_.device, [](VkDevice owned) { vkDestroyDevice(owned, nullptr); }};
}

Owned<LwLibrary> Host::open_library() {
  LwLibrary made = nullptr;
  check(lwCreateLibrary(&create_info_, &made));
  return {made, lwDestroyLibrary};
}

Buffer Host::buffer(u64 bytes, bool host_visible) const {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = bytes,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer handle{};
  check(vkCreateBuffer(device(), &info, nullptr, &handle));
  Owned<VkBuffer> owned(handle, [this](auto made) { vkDestroyBuffer(device(), made, nullptr); });
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device(), handle, &needs);
  VkPhysicalDeviceMemoryProperties kinds{};
  vkGetPhysicalDeviceMemoryProperties(create_info_.target.physicalDevice, &kinds);
  const VkMemoryPropertyFlags flags =
      host_visible ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                   : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  u32 type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 ||
         (kinds.memoryTypes[type].propertyFlags & flags) != flags)
    ++type;

  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                        type};
  VkDeviceMemory memory{};
  check(vkAllocateMemory(device(), &allocation, nullptr, &memory));
  Buffer result{{memory, [this](auto made) { vkFreeMemory(device(), made, nullptr); }},
                std::move(owned),
                bytes};
  check(vkBindBufferMemory(device(), handle, memory, 0));
  if (host_visible) {
    void* mapped = nullptr;
    check(vkMapMemory(device(), memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    result.mapped = {static_cast<u32*>(mapped), bytes / sizeof(u32)};
  }
  return result;
}

void Host::run(const Recorder& record) {
  const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  VkCommandPool pool{};
  check(vkCreateCommandPool(device(), &info, nullptr, &pool));
  const Owned<VkCommandPool> owned(
      pool, [this](auto made) { vkDestroyCommandPool(device(), made, nullptr); });
  const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = pool,
                                        .commandBufferCount = 1};
  VkCommandBuffer commands{};
  check(vkAllocateCommandBuffers(device(), &one, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin));
  barrier(commands);
  record(commands);
  barrier(commands);
  check(vkEndCommandBuffer(commands));

  const std::lock_guard lock(queue_mutex_);
  VkQueue queue{};
  vkGetDeviceQueue(device(), 0, 0, &queue);
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands};
  check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue));
}

std::vector<std::string> Host::take_messages() {
  const std::lock_guard lock(messages_mutex_);
  return std::exchange(messages_, {});
}

}  // namespace lanewise::primitives::test
