#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "vulkan/api.hpp"

namespace lanewise::vulkan {

// The optional features that compute shaders can use, as far as one device has them. They are
// enabled by name and not wholesale, because others, such as robust buffer access, cost time.
class Features {
 public:
  explicit Features(VkPhysicalDevice device, bool robust_buffers = false);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;
  ~Features();

  // By the names that the Vulkan specification gives features and extensions.
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }

  // For VkDeviceCreateInfo.
  [[nodiscard]] const void* enabled_chain() const;
  [[nodiscard]] const std::vector<const char*>& extensions() const { return extensions_; }

  struct Chain;

 private:
  std::vector<const char*> extensions_;
  std::unique_ptr<Chain> enabled_;
  std::set<std::string> names_;
};

// The feature that a SPIR-V capability needs; nothing for one that every device has.
std::optional<std::string_view> feature_for_capability(std::uint32_t capability);

}  // namespace lanewise::vulkan
