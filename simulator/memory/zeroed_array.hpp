#pragma once

#include <cstddef>
#include <memory>

namespace lanewise::sim {

// Throws OutOfMemory.
void* allocate_zeros(std::size_t bytes);
void free_zeros(void* start, std::size_t bytes);

// Zeros that take no memory until they are touched.
template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t count)
      : items_(static_cast<T*>(allocate_zeros(count * sizeof(T))), Free{count * sizeof(T)}) {}

  explicit operator bool() const { return items_ != nullptr; }
  [[nodiscard]] T* data() const { return items_.get(); }
  T& operator[](std::size_t index) const { return items_.get()[index]; }

 private:
  struct Free {
    std::size_t bytes;
    void operator()(T* items) const { free_zeros(items, bytes); }
  };
  std::unique_ptr<T, Free> items_{nullptr, Free{0}};
};

}  // namespace lanewise::sim
