#pragma once

// The things that handles stand for. A handle is looked up, so a stale one is a finding and no
// crash.

#include <vulkan/vk_icd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <span>

#include "common/data/element.hpp"
#include "common/error.hpp"

namespace lanewise::runtime::icd {

// A call that cannot be carried out, by the program's fault.
struct InvalidCall : InputError {
  using InputError::InputError;
};

struct Object : std::enable_shared_from_this<Object> {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  VK_LOADER_DATA loader_data{ICD_LOADER_MAGIC};  // A handle points here, as the loader requires.
  std::string debug_name;
  std::map<VkPrivateDataSlot, u64> private_data;
};

template <class VkHandle>
struct ObjectOf : Object {
  using Handle = VkHandle;
  [[nodiscard]] Handle handle() { return reinterpret_cast<Handle>(&loader_data); }
};

void enroll(std::shared_ptr<Object> object);
Object& enrolled(const void* handle);  // Throws InvalidCall.
// Recorded commands may keep the object itself. A null handle is ignored.
void destroy(const void* handle);

template <class T, class... Arguments>
T& create(typename T::Handle* handle, Arguments&&... arguments) {
  const auto object = std::make_shared<T>(std::forward<Arguments>(arguments)...);
  enroll(object);
  *handle = object->handle();
  return *object;
}

template <class T>
T& get(typename T::Handle handle) {
  auto* const object = dynamic_cast<T*>(&enrolled(handle));
  if (object == nullptr) throw InvalidCall("is given a handle of another type");
  return *object;
}

template <class T>
std::shared_ptr<T> share(T& object) {
  return std::static_pointer_cast<T>(object.shared_from_this());
}

// Objects that end with their pool.
class Members {
 public:
  Members() = default;
  Members(const Members&) = delete;
  Members& operator=(const Members&) = delete;
  ~Members() { clear(); }

  void add(void* handle) { handles_.insert(handle); }
  void remove(void* handle) {
    if (handles_.erase(handle) > 0) destroy(handle);
  }
  void clear() { std::ranges::for_each(std::exchange(handles_, {}), destroy); }
  [[nodiscard]] const std::set<void*>& handles() const { return handles_; }

 private:
  std::set<void*> handles_;
};

// The structure of this type in a pNext chain, or null.
template <class T>
const T* chained(const void* next, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(next);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const T*>(link);
}

template <class T>
T* chained_output(void* next, VkStructureType type) {
  return const_cast<T*>(chained<T>(next, type));
}

// Answers either call of Vulkan's idiom for a list.
template <class List, class Item, class Assign>
VkResult enumerate(const List& list, u32* count, Item* items, Assign assign) {
  const auto all = static_cast<u32>(std::size(list));
  *count = items == nullptr ? all : std::min(*count, all);
  for (u32 i = 0; items != nullptr && i < *count; ++i) assign(items[i], list[i]);
  return *count < all ? VK_INCOMPLETE : VK_SUCCESS;
}

template <class List, class Item>
VkResult enumerate(const List& list, u32* count, Item* items) {
  return enumerate(list, count, items, [](Item& to, const Item& from) { to = from; });
}

}  // namespace lanewise::runtime::icd
