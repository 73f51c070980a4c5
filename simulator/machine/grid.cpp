#include "simulator/machine/grid.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "common/data/random.hpp"

namespace lanewise::sim {

Dim3 position_in(Dim3 size, u64 index) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

std::vector<u32> assign_lanes(Dim3 block, u32 width, LaneOrder order, u64 seed) {
  std::vector<u32> threads(block.volume());
  std::iota(threads.begin(), threads.end(), 0);
  const RandomStream random(seed, "lanes");
  const auto rank = [&](u32 thread) -> std::array<u64, 3> {
    const auto [x, y, z] = position_in(block, thread);
    if (order == LaneOrder::by_columns) return {x, y, z};
    if (order == LaneOrder::in_tiles) return {z, y / 2, x / 2};
    return {order == LaneOrder::shuffled ? random[thread].bits : 0};
  };
  std::ranges::stable_sort(threads, {}, rank);

  const u32 filled = order == LaneOrder::half_filled ? std::max(1U, width / 2) : width;
  std::vector<u32> slots(ceil_div(threads.size(), filled) * width, kNone);
  for (std::size_t i = 0; i < threads.size(); ++i)
    slots[i / filled * width + i % filled] = threads[i];
  return slots;
}

std::vector<u64> sample_blocks(Dim3 grid, u64 most, u64 seed, u64 first) {
  const u64 count = grid.volume();
  std::vector<u64> sample;
  std::set<u64> taken;
  const auto take = [&](u64 block) {
    if (block < count && sample.size() < most && taken.insert(block).second)
      sample.push_back(block);
  };
  for (const u64 block : {first, count - 1, u64{0}}) take(block);
  for (const u64 z : {u64{0}, grid.z - 1}) {
    for (const u64 y : {u64{0}, grid.y - 1}) {
      for (const u64 x : {u64{0}, grid.x - 1}) take((z * grid.y + y) * grid.x + x);
    }
  }
  const RandomStream random(seed, "sample");
  for (u64 i = 0; sample.size() < std::min(most, count); ++i) take(random[i].bits % count);
  return sample;
}

// A step that shares no factor with the count reaches every number once.
Ordering::Ordering(u64 count, Schedule schedule, u64 seed, std::optional<u64> shuffle)
    : count_(std::max<u64>(count, 1)), shuffle_(shuffle) {
  if (schedule == Schedule::backward) start_ = step_ = count_ - 1;
  if (schedule == Schedule::roughly_forward) reversed_run_ = kReversedRun;
  if (schedule != Schedule::seeded) return;
  const RandomStream random(seed, "schedule");
  start_ = random[0].bits % count_;
  step_ = random[1].bits % count_;
  while (std::gcd(step_, count_) != 1) ++step_;
}

u64 Ordering::operator[](u64 position) const {
  if (shuffle_) {
    const RandomStream random(*shuffle_, "blocks");
    const u64 first = position - position % kReversedRun;
    std::array<u64, kReversedRun> run{};
    for (u64 i = 0; i < kReversedRun && first + i < count_; ++i) {
      run[i] = i;
      std::swap(run[i], run[random[first + i].bits % (i + 1)]);
    }
    return first + run[position - first];
  }
  if (reversed_run_ > 1) {
    const u64 first = position - position % reversed_run_;
    return std::min(first + reversed_run_, count_) - 1 - position % reversed_run_;
  }
  __extension__ using Product = unsigned __int128;
  return step_ == 1 ? (start_ + position) % count_
                    : static_cast<u64>((start_ + Product{position} * step_) % count_);
}

}  // namespace lanewise::sim
