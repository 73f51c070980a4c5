#pragma once

#include <deque>
#include <map>
#include <set>

#include "simulator/memory/storage.hpp"

namespace lanewise::sim {

using Address = u64;

// Bytes within one allocation.
struct Range {
  Address address = 0;
  u64 size = 0;
};

struct AllocationRequest {
  std::string name;  // for findings
  u64 size = 0;
  std::optional<ElementType> type;  // if known, what findings count it in
  Space space = Space::buffer;

  // For memory that the host uses too: the caller's own bytes, which then count as set, and the
  // address at which kernels see them, if that is to be one of the host's.
  std::byte* bytes = nullptr;
  Address address = 0;
};

struct Resource;

struct Allocation {
  std::string name;
  std::optional<ElementType> type;
  Address address = 0;
  u64 size = 0;
  bool is_freed = false;
  std::unique_ptr<Storage> storage;  // null once it is freed
  Window window;                     // on all of it, or on nothing once it is freed
  bool is_view = false;              // See views.hpp.
  std::shared_ptr<const Resource> resource;
};

// The memory of a device. An allocation costs nothing until it is touched, and lies far from all
// others, so that a stray address is known by what it strayed from.
class AddressSpace {
 public:
  // It starts unset. Throws OutOfMemory.
  Address allocate(AllocationRequest request);
  // Its name is remembered for a good while, so that a later access can be told what it missed.
  void free(Address address);

  // The allocation that an address lies in or near, freed or not, or null.
  [[nodiscard]] const Allocation* near(Address address) const;
  // The live one that holds all of `range`, or null.
  [[nodiscard]] const Allocation* holding(Range range) const;

  // Each throws std::out_of_range unless one live allocation holds the bytes.
  void write(Address to, std::span<const std::byte> bytes);
  void read(Address from, std::span<std::byte> bytes);
  void fill(Range range, std::byte value);
  void copy(Address to, Range from);  // What is unset stays so.
  void unset(Range range, std::byte pattern = kUnsetPattern);
  void define(Range range);                              // after the host has written its own bytes
  void generate(Address allocation, Contents contents);  // page by page, as each is touched
  [[nodiscard]] Window window_on(Range range) const;

  // An allocation's number is small, and is used again long after it is freed.
  [[nodiscard]] u32 number_near(Address address) const;  // or kNone
  [[nodiscard]] const Allocation& operator[](u32 number) const { return *allocations_[number]; }

 private:
  friend class Views;
  friend class Heap;

  u32 take_number();
  u32 open_view(std::string name, Range range, std::shared_ptr<const Resource> resource);
  void close_view(u32 number);
  void empty_views_of(u32 number);
  // It then seems to be freed, and keeps its bytes.
  void set_withheld(Address address, bool is_withheld);

  std::vector<std::unique_ptr<Allocation>> allocations_;
  std::deque<u32> freed_;                   // the oldest first
  std::map<Address, u32> at_host_address_;  // live ones only
  std::set<u32> views_;                     // likewise
};

}  // namespace lanewise::sim
