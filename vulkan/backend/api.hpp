#pragma once

#include <volk.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

// Throws EnvironmentError with the call, its place and the result's name.
#define LANEWISE_VK(call) ::lanewise::vulkan::check((call), #call, __FILE__, __LINE__)

// Calls vkCreate<Type> and owns the result: LANEWISE_VK_CREATE(Fence, device, info).
#define LANEWISE_VK_CREATE(Type, device, info)                                            \
  ::lanewise::vulkan::create<Vk##Type>(vkCreate##Type, vkDestroy##Type, (device), (info), \
                                       "vkCreate" #Type, __FILE__, __LINE__)

namespace lanewise::vulkan {

void check(VkResult status, const char* call, const char* file, int line);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

template <class Parent, class Handle, class Destroy>
Owned<Handle> own(Parent parent, Handle handle, Destroy destroy) {
  return {handle, [=](Handle owned) { destroy(parent, owned, nullptr); }};
}

template <class Handle, class Create, class Destroy, class Info>
Owned<Handle> create(Create make, Destroy destroy, VkDevice device, const Info& info,
                     const char* call, const char* file, int line) {
  Handle handle = VK_NULL_HANDLE;
  check(make(device, &info, nullptr, &handle), call, file, line);
  return own(device, handle, destroy);
}

// For the calls that are made once for the count and again for the items.
template <class Item, class Call>
std::vector<Item> enumerate(const Call& call, const Item& blank = {}) {
  std::uint32_t count = 0;
  call(&count, static_cast<Item*>(nullptr));
  std::vector<Item> items(count, blank);
  call(&count, items.data());
  items.resize(count);
  return items;
}

template <class Container>
std::uint32_t count_of(const Container& items) {
  return static_cast<std::uint32_t>(items.size());
}

// Puts `next` at the front of the chain of structures that `head` starts.
template <class Head, class Next>
void chain(Head& head, Next& next) {
  next.pNext = const_cast<void*>(static_cast<const void*>(head.pNext));
  head.pNext = &next;
}

}  // namespace lanewise::vulkan
