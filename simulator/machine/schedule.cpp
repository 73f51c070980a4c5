// Which block runs, and which of its subgroups. A block runs until it ends or waits. Only then does
// another start, so most launches hold one block at a time.

#include <algorithm>

#include "common/error.hpp"
#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

constexpr u64 kRoomForBlocks = u64{64} << 20;
constexpr u64 kMostResidentBlocks = 1024;
constexpr double kMostWorkOfABlock = 0x1p33;

u64 bytes_of_block(const Grid& grid) {
  constexpr u64 kWithShadows = 12;
  u64 bytes = u64{grid.program->rows} * grid.subgroups() * row_stride(grid.width) * sizeof(u32);
  for (const Region& region : grid.program->regions) {
    const u64 size = std::min(grid.size_of(region), kRoomForBlocks);
    if (region.argument != kNone) continue;
    bytes += region.space == Space::local ? 2 * size * grid.slots() : size * kWithShadows;
  }
  return bytes;
}

bool has_ended(const Block& block) {
  return std::ranges::none_of(block.subgroups,
                              [](const Subgroup& subgroup) { return bool(subgroup.live); });
}

// One that loops, rather than one that waits for it at a barrier.
Step spinning_strand(const Grid& grid, const Block& block) {
  const Subgroup& subgroup =
      *std::ranges::min_element(block.subgroups, {}, [](const Subgroup& each) {
        return std::pair(!each.live, each.live ? each.strands.front().state : Strand::State{});
      });
  return {grid, block, subgroup, subgroup.strands.front().pc, subgroup.strands.front().lanes};
}

}  // namespace

Machine::Machine(const Grid& grid, const SimulatorOptions& options,
                 std::span<Observer* const> observers, Usage& usage)
    : grid_(grid),
      program_(*grid.program),
      options_(options),
      observers_(observers),
      usage_(usage),
      reports_steps_(std::ranges::any_of(observers, &Observer::wants_steps)),
      work_before_(usage.work) {
  if (bytes_of_block(grid) > 3 * kRoomForBlocks) {
    throw Unsupported("a block of {} needs too much memory of its own", program_.name);
  }
  steps_.reserve(program_.code.size());
  for (const Instruction& instruction : program_.code)
    steps_.push_back(vector_step(instruction, program_, grid.width));
}

bool Machine::run() {
  tell(&Observer::launch_started, grid_);
  const Variation& variation = options_.variation;
  const u64 count = grid_.blocks.volume();
  const Ordering order(count, variation.schedule, variation.seed);
  const u64 room = variation.one_block_resident
                       ? 1
                       : std::clamp<u64>(kRoomForBlocks / bytes_of_block(grid_), kReversedRun,
                                         kMostResidentBlocks);

  std::deque<Resident> residents;  // the one to run comes last
  std::vector<std::unique_ptr<Block>> vacant;
  bool all_wait = true;
  for (u64 started = 0; finished_blocks_ < count;) {
    if (all_wait && started < count && residents.size() < room) {
      if (vacant.empty())
        vacant.push_back(std::make_unique<Block>(grid_, static_cast<u32>(residents.size())));
      Block& block = *residents.emplace_back(Resident{std::move(vacant.back())}).block;
      vacant.pop_back();
      block.start(grid_, order[started++]);
      tell(&Observer::block_started, block);
    } else if (all_wait) {
      std::rotate(residents.begin(), residents.begin() + 1, residents.end());
    }

    const bool finished = advance(residents.back());
    if (has_trapped_) return false;
    if (finished) {
      ++finished_blocks_;
      vacant.push_back(std::move(residents.back().block));
      residents.pop_back();
    }
    all_wait = !finished || residents.empty();
    const auto is_stuck = [&](const Resident& each) {
      return each.repeats && each.changes == changes_;
    };
    if (finished || (started < count && residents.size() < room) ||
        !std::ranges::all_of(residents, is_stuck))
      continue;

    const Block& block = *residents.back().block;
    tell(&Observer::hung, spinning_strand(grid_, block), started < count);
    return false;
  }
  return true;
}

// Gives each subgroup a turn, round after round. Returns whether the block has ended; if not, it
// seems to wait for another.
bool Machine::advance(Resident& resident) {
  constexpr u64 kQuietRounds = 64;
  constexpr u64 kBusyRounds = 4096;
  Block& block = *resident.block;
  const Variation& variation = options_.variation;
  const Ordering order(block.subgroups.size(), variation.schedule, variation.seed + block.number);
  const u64 polls_before = polls_;
  for (u64 round = 1; !has_trapped_; ++round) {
    bool any_gave_way = false;
    for (u64 turn = 0; turn < block.subgroups.size(); ++turn) {
      any_gave_way = run_subgroup(block, block.subgroups[order[turn]]) || any_gave_way;
    }
    check_budget();
    if (has_ended(block)) return true;

    const bool is_starved = resident.quiet_rounds >= kQuietRounds && polls_ != polls_before;
    const bool went_on =
        release_barriers(block, false) ||
        ((!any_gave_way || is_starved) && release_uniform_checks(block, is_starved));
    if (!went_on && !any_gave_way) break_deadlock(block);

    watch_for_repeat(resident);
    const bool seems_to_wait =
        (resident.quiet_rounds >= kQuietRounds && round >= kQuietRounds) || round >= kBusyRounds;
    if (resident.repeats || (seems_to_wait && polls_ != polls_before)) return false;
  }
  return false;
}

// Looks for a short cycle after 32 quiet rounds, after 64, and so on.
void Machine::watch_for_repeat(Resident& resident) const {
  constexpr u64 kLongestCycle = 24;
  if (std::exchange(resident.changes, changes_) != changes_) {
    resident.quiet_rounds = 0;
    resident.repeats = false;
  }
  const u64 rounds = ++resident.quiet_rounds;
  const u64 since = rounds - std::bit_floor(rounds);
  if (rounds < std::bit_ceil(kLongestCycle) || since > kLongestCycle || resident.repeats) return;
  const u64 fingerprint = resident.block->fingerprint();
  if (since == 0) resident.fingerprint = fingerprint;
  resident.repeats = since > 0 && fingerprint == resident.fingerprint;
}

// The first blocks show what the rest will cost, so a launch that is far too large is given up
// early.
void Machine::check_budget() const {
  const auto budget = static_cast<double>(options_.budget);
  const auto spent = static_cast<double>(usage_.work - work_before_);
  if (finished_blocks_ == 0 && spent > kMostWorkOfABlock) throw OverBudget(64);
  if (spent < budget / 32 && usage_.work < options_.budget) return;
  const double share =
      static_cast<double>(finished_blocks_ + 1) / static_cast<double>(grid_.blocks.volume());
  const double expected = static_cast<double>(work_before_) + spent / share;
  if (usage_.work > options_.budget || (finished_blocks_ > 1 && expected > 1.5 * budget)) {
    throw OverBudget(std::max(expected / budget, 1.0));
  }
}

}  // namespace lanewise::sim
