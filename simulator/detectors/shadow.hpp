#pragma once

#include <deque>

#include "simulator/detectors/happens_before.hpp"
#include "simulator/memory/cached_map.hpp"

namespace lanewise::sim {

// An access that memory remembers. From the top: its block's serial, its time, its slot, and the
// number of its instruction among the accesses, from 1. So 0 is none.
using Record = u64;

class RecordFormat {
 public:
  // Throws OutOfBudget if a record has no room for so many blocks.
  RecordFormat(const Grid& grid, u64 most_blocks);

  [[nodiscard]] u32 last_time() const {
    return static_cast<u32>(low_mask(block_shift_ - time_shift_));
  }
  [[nodiscard]] Record moment(u64 block, u32 time) const {
    return block << block_shift_ | u64{time} << time_shift_;
  }
  [[nodiscard]] Record slot_bits(u32 slot) const { return u64{slot} << slot_shift_; }
  [[nodiscard]] Record instruction_bits(u32 pc) const { return numbers_[pc]; }
  // The bits that tell one thread from another.
  [[nodiscard]] Record thread_mask() const {
    return ~low_mask(block_shift_) | (low_mask(time_shift_) & ~low_mask(slot_shift_));
  }

  [[nodiscard]] Stamp stamp_of(Record record) const {
    return {record >> block_shift_,
            static_cast<u32>((record & low_mask(time_shift_)) >> slot_shift_),
            static_cast<u32>((record & low_mask(block_shift_)) >> time_shift_)};
  }
  [[nodiscard]] u32 pc_of(Record record) const { return pcs_[record & low_mask(slot_shift_)]; }

  // The narrowest scope that holds both threads.
  [[nodiscard]] Scope distance(Record a, Record b) const {
    const Stamp difference = stamp_of(a ^ b);
    return difference.block != 0 ? Scope::device : scope_holding(difference.slot, 0, width_);
  }
  static Scope scope_holding(u32 slot, u32 other, u32 width) {
    return (slot ^ other) >= width ? Scope::block : slot != other ? Scope::subgroup : Scope::thread;
  }

 private:
  u32 width_;
  std::vector<u32> pcs_{0};   // by an access's number
  std::vector<u32> numbers_;  // by pc
  u32 slot_shift_ = 0;
  u32 time_shift_ = 0;
  u32 block_shift_ = 0;
};

// What each unit of a page of memory remembers. A unit is as large as the accesses so far allow.
struct ShadowPage {
  static constexpr u32 kBits = 10;
  static constexpr u32 kLargestUnitBits = 4;

  // A plane has a record for each unit: the last access of one kind, or in the plane after that
  // one, an earlier access of that kind which the last is not ordered after.
  static constexpr u32 kPlanes = 8;
  static constexpr u32 plane_for(bool writes, bool is_atomic) {
    return (writes ? 4 : 0) + (is_atomic ? 2 : 0);
  }
  static constexpr u32 kWritePlanes = 0xf0;

  u32 unit_bits = kLargestUnitBits;
  u32 planes_in_use = 0;  // a bit for each
  std::array<std::vector<Record>, kPlanes> planes;

  Record* use(u32 plane) {
    if ((planes_in_use >> plane & 1) == 0) [[unlikely]] {
      planes[plane].resize(std::size_t{1} << (kBits - unit_bits));
      planes_in_use |= 1U << plane;
    }
    return planes[plane].data();
  }
  void refine(u32 bits);
};

class Shadow {
 public:
  // The page of a location, with units of at most 2^unit_bits bytes.
  ShadowPage& page_at(u64 location, u32 unit_bits) {
    ShadowPage*& page = pages_[location >> ShadowPage::kBits];
    if (page == nullptr) [[unlikely]]
      take_page(page, unit_bits);
    if (unit_bits < page->unit_bits) [[unlikely]]
      page->refine(unit_bits);
    return *page;
  }

  // Lets other memory have the pages. They keep their records, which must no longer count.
  void recycle();

 private:
  void take_page(ShadowPage*& page, u32 unit_bits);

  CachedMap<ShadowPage*, 256> pages_;
  std::deque<ShadowPage> made_;
  std::vector<ShadowPage**> taken_;
  std::array<std::vector<ShadowPage*>, ShadowPage::kLargestUnitBits + 1> spare_;  // by unit
};

}  // namespace lanewise::sim
