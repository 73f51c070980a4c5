#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>

#include "simulator/program/program.hpp"

namespace lanewise::sim {

struct Grid;

// Zeros that take no memory until they are touched.
template <class T>
class ZeroedArray {
 public:
  ZeroedArray() = default;
  explicit ZeroedArray(std::size_t count)
      : items_(static_cast<T*>(std::calloc(count + 1, sizeof(T)))) {
    if (!items_) throw std::bad_alloc();
  }

  explicit operator bool() const { return items_ != nullptr; }
  T& operator[](std::size_t index) const { return items_.get()[index]; }

 private:
  struct Free {
    void operator()(T* items) const { std::free(items); }
  };
  std::unique_ptr<T, Free> items_;
};

// One thread at one instruction.
struct Actor {
  const Grid* grid = nullptr;
  u64 block = 0;
  u32 slot = 0;  // its subgroup times the width, plus its lane
  u32 pc = 0;
};

// Where an undefined value came from.
struct Origin {
  Actor maker;
  u64 witness = 0;        // the operand at fault, or the offset of unset memory
  u32 window = 0;         // of that memory
  u32 first_use = kNone;  // of an unset register
};

// The bits of a value that are undefined.
struct Taint {
  u64 bits = 0;
  Origin origin;
};

// The bytes of a buffer or a variable, and which of their bits are undefined.
class Storage {
 public:
  struct Stored {
    Origin origin;
    Actor storer;
  };

  explicit Storage(std::size_t size = 0) : bytes_(size) {}

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::byte* data() { return bytes_.data(); }
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  // Null while everything is defined.
  [[nodiscard]] std::byte* undefined() { return undefined_.empty() ? nullptr : undefined_.data(); }
  [[nodiscard]] std::span<const std::byte> undefined_bits() const { return undefined_; }

  void unset(std::size_t offset, std::size_t size, std::byte pattern);
  void write(std::size_t offset, std::span<const std::byte> bytes);

  // After a store of a value with undefined bits.
  void taint(std::size_t offset, std::size_t size, u64 bits, const Stored& stored);

  // For a byte with undefined bits: how they got there, or null if it was never written.
  [[nodiscard]] const Stored* stored_at(std::size_t offset) const;

 private:
  Bytes bytes_;
  Bytes undefined_;
  ZeroedArray<u32> stored_numbers_;  // for each byte, one more than a place in `stored_`
  std::vector<Stored> stored_;
};

// The part of a storage that a buffer's or a region's addresses lead to.
struct Window {
  Storage* storage = nullptr;
  u64 begin = 0;
  u64 size = 0;
  Space space = Space::buffer;
  u32 buffer = kNone;  // its place in the plan, if it has one
  u32 number = kNone;  // of the storage among the launch's, if threads can race on it
};

// A number of 1, 2, 4 or 8 bytes.
inline u64 read_number(const std::byte* from, std::size_t size) {
  const auto as = [&](auto value) -> u64 {
    std::memcpy(&value, from, sizeof value);
    return value;
  };
  return size == 4 ? as(u32{}) : size == 8 ? as(u64{}) : size == 2 ? as(std::uint16_t{}) : as(u8{});
}

inline void write_number(std::byte* to, std::size_t size, u64 bits) {
  const auto as = [&](auto value) { std::memcpy(to, &value, sizeof value); };
  size == 4   ? as(static_cast<u32>(bits))
  : size == 8 ? as(bits)
  : size == 2 ? as(static_cast<std::uint16_t>(bits))
              : as(static_cast<u8>(bits));
}

}  // namespace lanewise::sim
