#include "simulator/session/known_bytes.hpp"

namespace lanewise::sim {

void KnownBytes::accessed(const AccessEvent& event) {
  if (event.how.op == Op::load || !event.memory.is_allocation()) return;
  ByteSet& bytes = event.how.op == Op::atomic ? spoiled_ : stored_[event.step.block.seat];
  event.for_each_extent(event.lowest_location(),
                        [&](u64 begin, u64 end) { bytes.add(begin, end); });
}

void KnownBytes::block_ended(const Block& block, bool has_stopped) {
  (has_stopped ? spoiled_ : known_) |= stored_[block.seat];
  stored_[block.seat].clear();
}

void KnownBytes::forget_the_rest(std::span<const Address> allocations, const AddressSpace& memory) {
  std::map<u64, std::vector<ByteSet::Interval>> by_allocation;
  for (const auto& [begin, end] : (known_ -= spoiled_).intervals()) {
    const u64 offset = begin & low_mask(kRangeBits);
    by_allocation[begin >> kRangeBits].emplace_back(offset, offset + end - begin);
  }
  for (const Address address : allocations) {
    const Window window = memory.window_on({address, 0});
    window.storage->forget_all_but(by_allocation[window.number]);
  }
}

}  // namespace lanewise::sim
