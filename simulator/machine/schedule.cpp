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
constexpr double kShareBeforeForecast = 1.0 / 32;
constexpr double kForecastMargin = 1.5;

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

Machine::Machine(const Executable& executable, const Grid& grid, const Conditions& conditions,
                 std::vector<Observer*> observers)
    : executable_(executable),
      grid_(grid),
      program_(*grid.program),
      conditions_(conditions),
      observers_(std::move(observers)),
      reports_steps_(std::ranges::any_of(observers_, &Observer::wants_steps)),
      row_lanes_(row_stride(grid.width)),
      room_(conditions.one_block_resident ? 1
                                          : std::clamp<u64>(kRoomForBlocks / bytes_of_block(grid),
                                                            kReversedRun, kMostResidentBlocks)),
      is_partial_(conditions.is_sample) {
  if (grid.workspace != 0) room_ = grid.blocks.volume();
  if (bytes_of_block(grid) > 3 * kRoomForBlocks) {
    throw Unsupported("a block of {} needs too much memory of its own", program_.name);
  }
  std::ranges::copy_if(observers_, std::back_inserter(access_observers_),
                       &Observer::wants_accesses);
  tell(&Observer::launch_started, grid_);
}

Machine::Resident Machine::start_block(u64 number) {
  if (vacant_.empty()) vacant_.push_back(std::make_unique<Block>(grid_, seats_++));
  Resident resident{.block = std::move(vacant_.back()), .changes = changes_};
  vacant_.pop_back();
  resident.block->start(grid_, number, started_blocks_++);
  for (Subgroup& subgroup : resident.block->subgroups) subgroup.activity_seen = activity_;
  tell(&Observer::block_started, *resident.block);
  return resident;
}

Ending Machine::run(u64 count, const std::function<u64(u64 position)>& block_at) {
  std::deque<Resident> residents;  // the one to run comes last
  bool all_wait = true;
  for (u64 started = 0; started < count || !residents.empty();) {
    if (all_wait && started < count && residents.size() < room_) {
      residents.push_back(start_block(block_at(started++)));
    } else if (all_wait) {
      std::rotate(residents.begin(), residents.begin() + 1, residents.end());
    }

    const bool finished = take_turn(residents.back());
    if (has_trapped_) return Ending::trapped;
    if (finished) {
      ++finished_blocks_;
      vacant_.push_back(std::move(residents.back().block));
      residents.pop_back();
    }
    all_wait = !finished || residents.empty();
    const auto is_stuck = [&](const Resident& each) {
      return each.repeats && each.changes == changes_;
    };
    if (finished || (started < count && residents.size() < room_) ||
        !std::ranges::all_of(residents, is_stuck))
      continue;

    tell(&Observer::hung, spinning_strand(grid_, *residents.back().block), started < count);
    return Ending::hung;
  }
  return Ending::finished;
}

// Returns whether the block has left its seat.
bool Machine::take_turn(Resident& resident) {
  const u64 work_before = usage_.work;
  const u64 polls_before = polls_;
  bool has_finished = false;
  bool has_stopped = false;
  try {
    has_finished = advance(resident);
  } catch (const BlockStops&) {
    has_stopped = true;
  }
  resident.work += usage_.work - work_before;
  usage_.most_work_of_a_block = std::max(usage_.most_work_of_a_block, resident.work);
  resident.has_polled |= polls_ != polls_before;
  // It may wait for a block that never runs.
  has_stopped |= is_partial_ && resident.repeats && resident.has_polled && !has_finished;

  if (!has_finished) require_order();
  is_partial_ |= has_stopped;
  usage_.has_stopped_blocks |= has_stopped;
  if (has_finished || has_stopped) tell(&Observer::block_ended, *resident.block, has_stopped);
  return has_finished || has_stopped;
}

// Gives each subgroup a turn, round after round. Returns whether the block has ended; if not, it
// seems to wait for another.
bool Machine::advance(Resident& resident) {
  constexpr u64 kQuietRounds = 64;
  constexpr u64 kBusyRounds = 4096;
  Block& block = *resident.block;
  const Ordering order(block.subgroups.size(), conditions_.schedule,
                       conditions_.seed + block.number);
  const u64 polls_before = polls_;
  for (u64 round = 1; !has_trapped_; ++round) {
    bool any_gave_way = false;
    for (u64 turn = 0; turn < block.subgroups.size(); ++turn) {
      any_gave_way = run_subgroup(block, block.subgroups[order[turn]]) || any_gave_way;
    }
    check_budget(block);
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
void Machine::check_budget(const Block& block) const {
  if (conditions_.side_by_side != nullptr && conditions_.side_by_side->is_abandoned)
    throw NeedsOrder();
  if (conditions_.budget == kNoBudget) return;
  const auto budget = static_cast<double>(conditions_.budget);
  const auto spent = static_cast<double>(usage_.work);
  const auto give_up = [&](double factor) {
    if (finished_blocks_ > 0 || has_ended(block) || !executable_.has_loops)
      throw OutOfBudget{factor};
    const Step step = spinning_strand(grid_, block);
    throw OutOfBudget{factor, step.actor(step.lanes.first())};
  };
  if (finished_blocks_ == 0 && spent > kMostWorkOfABlock) give_up(64);
  if (spent < budget * kShareBeforeForecast) return;
  const u64 blocks = conditions_.is_sample ? finished_blocks_ + 1 : grid_.blocks.volume();
  const double expected =
      spent * static_cast<double>(blocks) / static_cast<double>(finished_blocks_ + 1);
  if (spent > budget || (finished_blocks_ > 1 && expected > kForecastMargin * budget))
    give_up(std::max(expected / budget, 1.0));
}

bool surely_fits(const Usage& usage, u64 blocks, u64 budget) {
  const auto spent = static_cast<double>(usage.work);
  const auto largest = static_cast<double>(usage.most_work_of_a_block);
  return budget == kNoBudget || spent < static_cast<double>(budget) * kShareBeforeForecast ||
         (usage.work <= budget &&
          largest * static_cast<double>(blocks) <= kForecastMargin * static_cast<double>(budget));
}

}  // namespace lanewise::sim
