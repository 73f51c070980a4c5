#include "simulator/detectors/shadow.hpp"

#include "simulator/machine/conditions.hpp"

namespace lanewise::sim {

RecordFormat::RecordFormat(const Grid& grid, u64 most_blocks)
    : width_(grid.width), numbers_(grid.program->code.size()) {
  constexpr u32 kFewestTimeBits = 12;
  const auto bits_for = [](u64 count) { return static_cast<u32>(std::bit_width(count)); };
  for (u32 pc = 0; pc < numbers_.size(); ++pc) {
    if (!is_access(grid.program->code[pc].op)) continue;
    numbers_[pc] = static_cast<u32>(pcs_.size());
    pcs_.push_back(pc);
  }
  slot_shift_ = bits_for(pcs_.size());
  time_shift_ = slot_shift_ + bits_for(grid.slots() - 1);
  const u32 block_bits = std::max(bits_for(most_blocks), 1U);
  if (time_shift_ + kFewestTimeBits + block_bits > 64) throw OutOfBudget{16};
  block_shift_ = std::min(64 - block_bits, time_shift_ + 32);
}

void ShadowPage::refine(u32 bits) {
  for (std::vector<Record>& plane : planes) {
    if (plane.empty()) continue;
    std::vector<Record> finer(plane.size() << (unit_bits - bits));
    for (std::size_t unit = 0; unit < finer.size(); ++unit)
      finer[unit] = plane[unit >> (unit_bits - bits)];
    plane = std::move(finer);
  }
  unit_bits = bits;
}

void Shadow::take_page(ShadowPage*& page, u32 unit_bits) {
  taken_.push_back(&page);
  // Any will do, but one with smaller units is slower.
  for (u32 step = 0; step < spare_.size(); ++step) {
    const std::size_t bits = (unit_bits + step) % spare_.size();
    if (spare_.at(bits).empty()) continue;
    page = spare_.at(bits).back();
    return spare_.at(bits).pop_back();
  }
  page = &made_.emplace_back(ShadowPage{unit_bits});
}

void Shadow::recycle() {
  for (ShadowPage** const page : taken_) {
    (*page)->planes_in_use = 0;
    spare_.at((*page)->unit_bits).push_back(std::exchange(*page, nullptr));
  }
  taken_.clear();
}

}  // namespace lanewise::sim
