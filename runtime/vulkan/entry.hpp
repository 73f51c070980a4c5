#pragma once

// From a plain function to an entry point. It runs under the driver's lock, and what it throws
// becomes a finding and an error code. It takes Vulkan's parameters, but without the allocator,
// with an object in place of any handle, and without the first if it has no use for it. If it
// returns nothing, that is VK_SUCCESS.

#include <tuple>

#include "runtime/vulkan/driver.hpp"

namespace lanewise::runtime::icd {

struct Entry {
  std::string_view name;  // An extension's suffix makes no difference.
  PFN_vkVoidFunction function;
};
using Entries = std::vector<Entry>;

Entries instance_entries();
Entries physical_device_entries();
Entries memory_entries();
Entries format_entries();
Entries image_entries();
Entries image_transfer_entries();
Entries descriptor_entries();
Entries pipeline_entries();
Entries command_buffer_entries();
Entries binding_entries();
Entries transfer_entries();
Entries barrier_entries();
Entries query_entries();
Entries queue_entries();
Entries signal_entries();

namespace adapting {

// A handle points to a type that is never defined.
template <class T>
concept IsHandle = std::is_pointer_v<T> && std::is_class_v<std::remove_pointer_t<T>> && !requires {
  sizeof(std::remove_pointer_t<T>);
};

template <class VkHandle>
struct HandleArgument {
  VkHandle handle;

  operator VkHandle() const { return handle; }
  operator const void*() const { return handle; }
  template <std::derived_from<ObjectOf<VkHandle>> T>
  operator T&() const {
    return get<std::remove_const_t<T>>(handle);
  }
};

template <class T>
auto adapted(T argument) {
  if constexpr (std::is_same_v<T, const VkAllocationCallbacks*>) {
    return std::tuple();
  } else if constexpr (IsHandle<T>) {
    return std::tuple(HandleArgument<T>{argument});
  } else {
    return std::tuple(argument);
  }
}

template <class Return, class... Taken, class First, class... Rest>
Return invoke(Return (*function)(Taken...), First first, Rest... rest) {
  if constexpr (sizeof...(Taken) == 0) {
    return function();
  } else if constexpr (sizeof...(Taken) == sizeof...(Rest)) {
    return function(rest...);
  } else {
    return function(first, rest...);
  }
}

template <class Pointer, auto kFunction>
struct Adaptor;

template <class Return, class... Parameters, auto kFunction>
struct Adaptor<Return (*)(Parameters...), kFunction> {
  static inline std::string_view name;

  static Return call(Parameters... arguments) {
    const std::scoped_lock lock(driver().mutex);
    driver().call = name;
    try {
      const auto run = [](auto... taken) { return adapting::invoke(kFunction, taken...); };
      const auto taken = std::tuple_cat(adapted(arguments)...);
      if constexpr (std::is_void_v<decltype(std::apply(run, taken))>) {
        std::apply(run, taken);
        return Return();
      } else {
        return std::apply(run, taken);
      }
    } catch (const std::exception&) {
      const VkResult error = driver().report_exception();
      if constexpr (std::is_same_v<Return, VkResult>) return error;
      return Return();
    }
  }
};

template <class Pointer, auto kFunction>
Entry entry(std::string_view name) {
  Adaptor<Pointer, kFunction>::name = name;
  return {name, reinterpret_cast<PFN_vkVoidFunction>(&Adaptor<Pointer, kFunction>::call)};
}

}  // namespace adapting

// For a command that rightly has no effect here, such as a label.
inline void do_nothing() {}

#define LANEWISE_ENTRY(command, ...) adapting::entry<PFN_##command, __VA_ARGS__>(#command)

}  // namespace lanewise::runtime::icd
