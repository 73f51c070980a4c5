#pragma once

#include <lanewise/primitives.h>

#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "primitives/schedule/schedule.hpp"

namespace lanewise::primitives {

// Every shader has the same layout: these bindings, the last for a count, and these push constants.
constexpr u32 kBindings = 6;

// As LIBRARY_ARGS in shaders/include/library.glsl has them, after the step's own.
struct PushConstants {
  std::array<u32, 4> scalars{};
  u32 count_at = 0;
  u32 result_at = 0;
  u32 first_bit = 0;
  u32 bit_count = 32;
};

// A Vulkan handle, which is not a pointer on every platform, and what destroys it.
template <class Handle>
class Owned {
 public:
  Owned(Handle handle, std::function<void(Handle)> destroy)
      : handle_(handle), destroy_(std::move(destroy)) {}
  Owned(Owned&& other) noexcept
      : handle_(std::exchange(other.handle_, Handle{})), destroy_(std::move(other.destroy_)) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() {
    if (handle_ != Handle{}) destroy_(handle_);
  }

  [[nodiscard]] Handle get() const { return handle_; }

 private:
  Handle handle_;
  std::function<void(Handle)> destroy_;
};

// Builds each pipeline when it is first needed. Several threads may ask at once.
class Pipelines {
 public:
  Pipelines(const LwLibraryCreateInfo& info, bool may_drop_bounds_checks);

  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }
  VkPipeline of(const Step& step);

  [[nodiscard]] PFN_vkGetDeviceProcAddr loader() const { return loader_; }

 private:
  template <class Handle, class Destroy>
  Owned<Handle> own(VkResult made, Handle handle, Destroy destroy) const;
  [[nodiscard]] const VkAllocationCallbacks* allocator() const;
  [[nodiscard]] Owned<VkDescriptorSetLayout> make_set_layout() const;
  [[nodiscard]] Owned<VkPipelineLayout> make_layout() const;
  [[nodiscard]] Owned<VkShaderModule> make_module(const Step& step) const;
  [[nodiscard]] Owned<VkPipeline> make_pipeline(const Step& step) const;

  VkDevice device_;
  PFN_vkGetDeviceProcAddr loader_;
  VkPipelineCache cache_;
  std::optional<VkAllocationCallbacks> allocator_;
  bool may_drop_bounds_checks_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;

  std::mutex mutex_;
  std::map<std::pair<std::string_view, decltype(Step::defines)>, Owned<VkPipeline>> built_;
};

}  // namespace lanewise::primitives
