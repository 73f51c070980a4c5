#include "simulator/views/counter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "simulator/detectors/wording.hpp"

namespace lanewise::sim {
namespace {

constexpr u64 kSectorBytes = 32;
constexpr u64 kBanks = 32;
constexpr u64 kBankBytes = 4;

// The different pieces of `unit` bytes that some lanes touch.
std::vector<u64> pieces_touched(const AccessEvent& event, Lanes lanes, u64 unit) {
  const u64 begin = event.memory.begin;
  std::vector<u64> pieces;
  lanes.for_each([&](u32 lane) {
    const u64 first = begin + event.offset(lane);
    for (u64 piece = first / unit; piece * unit < first + event.how.bytes; ++piece)
      pieces.push_back(piece);
  });
  std::ranges::sort(pieces);
  pieces.erase(std::unique(pieces.begin(), pieces.end()), pieces.end());
  return pieces;
}

// The banks serve as many lanes at once as fill them, and each bank gives one word a turn. Where
// neighbours want the same wide element, two count as one.
u64 bank_conflicts(const AccessEvent& event) {
  const Lanes lanes = event.step.lanes;
  const bool go_in_pairs = event.how.bytes > kBankBytes && !lanes.where([&](u32 lane) {
    return lanes.has(lane ^ 1) && event.offset(lane) != event.offset(lane ^ 1);
  });
  const u64 together =
      std::max<u64>(1, kBanks / ceil_div(event.how.bytes, kBankBytes)) * (go_in_pairs ? 2 : 1);
  u64 conflicts = 0;
  for (Lanes rest = lanes; rest;) {
    const u64 group = rest.first() / together;
    const Lanes served = rest.where([&](u32 lane) { return lane / together == group; });
    std::array<u64, kBanks> turns{};
    for (const u64 word : pieces_touched(event, served, kBankBytes)) ++turns.at(word % kBanks);
    conflicts += std::ranges::max(turns) - 1;
    rest -= served;
  }
  return conflicts;
}

// Each has a place for the count.
constexpr std::array<const char*, kCostNames.size()> kCostWordings{
    "one thread reads buffers {}",
    "one thread writes buffers {}",
    "one thread reads shared memory {}",
    "one thread writes shared memory {}",
    "one thread waits at a barrier {}",
    "a launch changes buffers atomically {}",
    "a launch moves a sector of 32 bytes {}",
    "a launch has a bank conflict {}"};

}  // namespace

void LineCounter::launch_started(const Grid& grid) {
  const Program& program = *grid.program;
  before_launch_ = tallies_;
  by_pc_.clear();
  for (u32 pc = 0; pc < program.code.size(); ++pc) {
    const Place& place = place_of(program, pc);
    const auto [tally, is_new] =
        tallies_.try_emplace({program.files.at(place.file).name, place.line});
    if (is_new)
      tally->second.counts = {{tally->first.first, place.line, source_line(program, place)}};
    by_pc_.push_back(&tally->second);
  }
}

void LineCounter::launch_undone() { tallies_ = before_launch_; }

void LineCounter::stepped(const Step& step) {
  Tally& tally = *by_pc_[step.pc];
  ++tally.counts.instructions;
  tally.active_lanes += step.lanes.count();
  tally.all_lanes += step.grid.width;
}

void LineCounter::accessed(const AccessEvent& event) {
  LineCounts& counts = by_pc_[event.step.pc]->counts;
  const Space space = event.memory.space;
  if (space == Space::buffer) {
    ++counts.buffer_requests;
    counts.sectors += pieces_touched(event, event.step.lanes, kSectorBytes).size();
  } else if (space == Space::shared) {
    ++counts.shared_requests;
    counts.bank_conflicts += bank_conflicts(event);
  }
}

std::vector<LineCounts> LineCounter::lines() const {
  std::vector<LineCounts> all;
  for (const auto& [line, tally] : tallies_) {
    all.emplace_back(tally.counts).active_share =
        static_cast<double>(tally.active_lanes) /
        static_cast<double>(std::max<u64>(tally.all_lanes, 1));
  }
  return all;
}

CostCounter::CostCounter(const Costs& limits) {
  for (std::size_t cost = 0; cost < kCostNames.size(); ++cost) {
    if (limits.contains(kCostNames[cost])) limits_[cost] = limits.at(kCostNames[cost]);
  }
}

void CostCounter::launch_started(const Grid& grid) {
  for (std::size_t cost = 0; cost < kCostNames.size(); ++cost) earlier_[cost] = worst(cost);
  launch_ = {};
  threads_.clear();
  is_cuda_ = grid.program->is_cuda();
}

void CostCounter::block_ended(const Block& block, bool /*has_stopped*/) {
  threads_.erase(block.number);
}

void CostCounter::reach(std::size_t cost, u64 count, const Actor& actor) {
  Count& own = launch_[cost];
  own.most = std::max(own.most, count);
  if (own.excess || count <= limits_[cost].value_or(count)) return;
  own.excess = {.kind = FindingKind::too_costly, .message = line_of(actor)};
  add_location(*own.excess, actor, fmt::format("passes the limit on `{}` here", kCostNames[cost]));
}

void CostCounter::count_each_thread(Cost cost, const Step& step) {
  const auto which = static_cast<std::size_t>(cost);
  std::vector<PerCost<u64>>& threads = threads_[step.block.number];
  threads.resize(step.grid.slots());
  step.lanes.for_each(
      [&](u32 lane) { reach(which, ++threads[step.slot(lane)][which], step.actor(lane)); });
}

void CostCounter::count_launch(Cost cost, const Step& step, u64 more) {
  const auto which = static_cast<std::size_t>(cost);
  reach(which, launch_[which].most + more, step.actor(step.lanes.first()));
}

// An atomic counts as a write. Sectors and banks are those of NVIDIA's warps.
void CostCounter::accessed(const AccessEvent& event) {
  const Step& step = event.step;
  const bool reads = event.how.op == Op::load;
  const bool is_warp = step.grid.width == kWarpLanes;
  if (event.memory.space == Space::buffer) {
    count_each_thread(reads ? Cost::reads : Cost::writes, step);
    if (event.how.op == Op::atomic) count_launch(Cost::atomics, step, step.lanes.count());
    if (is_warp)
      count_launch(Cost::sectors, step, pieces_touched(event, step.lanes, kSectorBytes).size());
  } else if (event.memory.space == Space::shared) {
    count_each_thread(reads ? Cost::shared_reads : Cost::shared_writes, step);
    if (is_warp) count_launch(Cost::bank_conflicts, step, bank_conflicts(event));
  }
}

void CostCounter::met(std::span<const Step> steps, Scope scope) {
  if (scope < Scope::block) return;
  for (const Step& step : steps) count_each_thread(Cost::barriers, step);
}

const CostCounter::Count& CostCounter::worst(std::size_t cost) const {
  return launch_[cost].most > earlier_[cost].most ? launch_[cost] : earlier_[cost];
}

Costs CostCounter::most() const {
  Costs all;
  for (std::size_t cost = 0; cost < kCostNames.size(); ++cost)
    all[kCostNames[cost]] = worst(cost).most;
  return all;
}

std::vector<Finding> CostCounter::excesses() const {
  std::vector<Finding> all;
  for (std::size_t cost = 0; cost < kCostNames.size(); ++cost) {
    const Count& count = worst(cost);
    if (!count.excess) continue;
    all.emplace_back(*count.excess).message +=
        fmt::format(": {}, and the limit on `{}` is {}",
                    fmt::format(fmt::runtime(kCostWordings[cost]), plural(count.most, "time")),
                    kCostNames[cost], *limits_[cost]);
  }
  return all;
}

std::string CostCounter::within_limits() const {
  std::vector<std::string> parts;
  for (std::size_t cost = 0; cost < kCostNames.size(); ++cost) {
    if (limits_[cost])
      parts.push_back(
          fmt::format("{} {} of {}", kCostNames[cost], worst(cost).most, *limits_[cost]));
  }
  return fmt::format("the {} is within its limits: {}", is_cuda_ ? "kernel" : "shader",
                     join(parts));
}

}  // namespace lanewise::sim
