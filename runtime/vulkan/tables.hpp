#pragma once

// What scripts/driver_tables.py writes from vk.xml.

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

namespace lanewise::runtime::icd {

enum class Level { instance, physical, device };

struct ExtensionRow {
  VkExtensionProperties properties;
  Level level;
};

struct CommandRow {
  std::string_view name;
  Level level;
  PFN_vkVoidFunction refusal;  // stands in for it, unless it is simulated
};

struct FeatureRow {
  VkStructureType structure;
  std::string_view name;
  std::size_t offset;
};

struct Properties {
  VkPhysicalDeviceProperties v10;
  VkPhysicalDeviceVulkan11Properties v11;
  VkPhysicalDeviceVulkan12Properties v12;
  VkPhysicalDeviceVulkan13Properties v13;
};

struct PropertyRow {
  VkStructureType structure;
  std::size_t offset;
  std::size_t source;  // in Properties
  std::size_t size;
};

std::span<const ExtensionRow> extension_rows();
std::span<const CommandRow> command_rows();
std::span<const FeatureRow> feature_rows();
std::span<const PropertyRow> property_rows();

// Tells the user that a command is not simulated.
void refuse(std::string_view command);

template <class Pointer, std::size_t kRow>
struct Refusal;

template <class Return, class... Parameters, std::size_t kRow>
struct Refusal<Return (*)(Parameters...), kRow> {
  static Return call(Parameters... /*ignored*/) {
    refuse(command_rows()[kRow].name);
    if constexpr (std::is_same_v<Return, VkResult>) return VK_ERROR_FEATURE_NOT_PRESENT;
    return Return();
  }
};

template <class Pointer, std::size_t kRow>
PFN_vkVoidFunction refusal() {
  return reinterpret_cast<PFN_vkVoidFunction>(&Refusal<Pointer, kRow>::call);
}

}  // namespace lanewise::runtime::icd
