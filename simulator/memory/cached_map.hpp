#pragma once

#include <array>
#include <unordered_map>

#include "common/data/element.hpp"

namespace lanewise::sim {

// A hash map that finds the keys of late in a few instructions. Its values never move.
template <class Value, std::size_t kRecent = 64>
class CachedMap {
 public:
  CachedMap() = default;
  CachedMap(const CachedMap& other) : values_(other.values_) {}
  CachedMap(CachedMap&& other) noexcept { *this = std::move(other); }
  CachedMap& operator=(const CachedMap& other) { return *this = CachedMap(other); }
  CachedMap& operator=(CachedMap&& other) noexcept {
    values_ = std::move(other.values_);
    recent_ = {};
    other.clear();
    return *this;
  }

  // Adds the key if it is new.
  Value& operator[](u64 key) {
    auto& [known, value] = recent_[(key * 0x9e3779b97f4a7c15 >> 40) % kRecent];
    if (known != key || value == nullptr) [[unlikely]] {
      value = &values_[key];
      known = key;
    }
    return *value;
  }
  [[nodiscard]] const Value* find(u64 key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? nullptr : &found->second;
  }

  void clear() {
    values_.clear();
    recent_ = {};
  }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] bool empty() const { return values_.empty(); }

  // In no order.
  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }

 private:
  std::unordered_map<u64, Value> values_;
  std::array<std::pair<u64, Value*>, kRecent> recent_{};
};

}  // namespace lanewise::sim
