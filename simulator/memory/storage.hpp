#pragma once

#include <atomic>
#include <cstring>
#include <functional>

#include "simulator/memory/byte_set.hpp"
#include "simulator/memory/taint.hpp"
#include "simulator/memory/zeroed_array.hpp"

namespace lanewise::sim {

constexpr std::byte kUnsetPattern{0xcd};

// Writes the part of a storage's contents that starts at `offset`. Any thread may call it.
using Contents = std::function<void(u64 offset, std::span<std::byte> part)>;

// The bytes of an allocation or a variable, and which of their bits are undefined. A lazy one is
// filled page by page, so its bytes must be prepared before they are used. While a launch runs,
// several threads may prepare pages, and use different bytes.
class Storage {
 public:
  static constexpr u64 kPageBytes = 16 << 10;
  enum class Filling { eager, lazy };

  struct Stored {
    Origin origin;
    Actor storer;
    std::array<std::shared_ptr<const Grid>, 2> launches;  // of those two, if it may outlive them
  };

  // It starts as defined zeros, or as the caller's own `bytes` are.
  explicit Storage(u64 size = 0, Filling filling = Filling::eager, std::byte* bytes = nullptr);

  [[nodiscard]] u64 size() const { return size_; }
  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::byte* undefined() const { return undefined_.data(); }

  [[nodiscard]] bool is_prepared() const { return pending_.load(std::memory_order_acquire) == 0; }
  [[nodiscard]] bool is_borrowed() const { return data_ != own_bytes_.data(); }
  void prepare(u64 begin, u64 end);
  std::span<const std::byte> bytes(u64 offset, u64 size);

  // No bit before this offset is undefined. `find_defined` moves it as far on as it can go.
  [[nodiscard]] u64 defined_below() const { return defined_below_; }
  void find_defined();
  // The first offset in [begin, end) with undefined bits, or `end`. Pages that nothing has touched
  // are left out.
  [[nodiscard]] u64 next_undefined(u64 begin, u64 end) const;

  void write(u64 offset, std::span<const std::byte> bytes);
  void fill(u64 offset, u64 size, std::byte value);
  void define(u64 offset, u64 size);
  void unset(u64 offset, u64 size, std::byte pattern);
  void copy(u64 offset, Storage& source, u64 source_offset, u64 size);
  void generate(Contents contents);

  // Makes all but the `known` offsets unknown, which are in order.
  void forget_all_but(std::span<const ByteSet::Interval> known);

  // After a store of a value with undefined bits.
  void taint(u64 offset, u64 size, u64 bits, const Stored& stored);
  // For a byte with undefined bits: how they got there, or null if it was never written.
  [[nodiscard]] const Stored* stored_at(u64 offset) const;

 private:
  friend class Journal;
  enum PageState : u8 { kPending, kBusy, kReady, kSaved };

  [[nodiscard]] std::atomic_ref<u8> state_of(u64 page) const {
    return std::atomic_ref(states_[page]);
  }
  [[nodiscard]] u64 pages() const { return (size_ + kPageBytes - 1) / kPageBytes; }
  [[nodiscard]] u64 size_of(u64 page) const {
    return std::min(kPageBytes, size_ - page * kPageBytes);
  }
  [[nodiscard]] bool is_whole(u64 size) const { return is_lazy_ && size == size_; }

  // Returns the state that the page had. Unless that is `enough`, it is now busy, and the caller's.
  PageState claim(u64 page, PageState enough);
  void fill_page(u64 page);
  void start_anew(Contents contents, bool is_defined);
  void mark_undefined(u64 offset, u64 size);

  u64 size_;
  bool is_lazy_;
  ZeroedArray<std::byte> own_bytes_;
  std::byte* data_;
  ZeroedArray<std::byte> undefined_;
  u64 defined_below_;
  ZeroedArray<u8> written_;  // If it is borrowed, which bytes the current launch has written.

  ZeroedArray<u8> states_;
  std::atomic<u64> pending_ = 0;  // how many pages are still to be filled
  Contents contents_;             // of those
  bool contents_are_defined_ = true;
  bool unwritten_is_unknown_ = false;

  ZeroedArray<u32> stored_numbers_;  // for each byte, one more than a place in `stored_`
  std::vector<Stored> stored_;
};

// The part of a storage that an allocation's or a region's addresses lead to.
struct Window {
  Storage* storage = nullptr;
  u64 begin = 0;
  u64 size = 0;
  Space space = Space::buffer;
  u32 number = kNone;  // its allocation's, or for shared memory one past all of those

  [[nodiscard]] bool is_allocation() const { return number < kMostAllocations; }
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

// The place of the first byte that is not zero, or `size`.
u64 first_nonzero(const std::byte* bytes, u64 size);

}  // namespace lanewise::sim
