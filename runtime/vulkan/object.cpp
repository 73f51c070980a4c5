#include "runtime/vulkan/object.hpp"

#include <unordered_map>

namespace lanewise::runtime::icd {
namespace {

// Never destroyed, since the program's own destructors may still call us.
std::unordered_map<const void*, std::shared_ptr<Object>>& live_objects() {
  static auto* const objects = new std::unordered_map<const void*, std::shared_ptr<Object>>;
  return *objects;
}

}  // namespace

void enroll(std::shared_ptr<Object> object) {
  const void* const handle = &object->loader_data;
  live_objects().emplace(handle, std::move(object));
}

Object& enrolled(const void* handle) {
  const auto found = live_objects().find(handle);
  if (found == live_objects().end())
    throw InvalidCall("is given a handle that is null, was destroyed or was never created");
  return *found->second;
}

void destroy(const void* handle) {
  if (handle == nullptr) return;
  // Its destructor may destroy others, so it must outlast the erasing.
  const std::shared_ptr<Object> last = enrolled(handle).shared_from_this();
  live_objects().erase(handle);
}

}  // namespace lanewise::runtime::icd
