#pragma once

#include <map>

#include "runtime/cuda/abi.hpp"
#include "runtime/cuda/status.hpp"

namespace lanewise::cudart {

// No handle is given twice, so one that is stale or of another kind is always known.
inline Handle new_handle() {
  static Handle last = 0x1000;
  return last += 0x10;
}

template <class T>
class Handles {
 public:
  Handles(const char* noun, Status if_unknown) : noun_(noun), if_unknown_(if_unknown) {}

  Handle add(T object) { return objects_.emplace(new_handle(), std::move(object)).first->first; }
  [[nodiscard]] bool contains(Handle handle) const { return objects_.contains(handle); }
  T& operator[](Handle handle) { return find(handle)->second; }
  void remove(Handle handle) { objects_.erase(find(handle)); }
  void clear() { objects_.clear(); }

 private:
  auto find(Handle handle) {
    const auto found = objects_.find(handle);
    if (found == objects_.end())
      throw Refused(if_unknown_, "the {} was destroyed, or never created", noun_);
    return found;
  }

  const char* noun_;
  Status if_unknown_;
  std::map<Handle, T> objects_;
};

}  // namespace lanewise::cudart
