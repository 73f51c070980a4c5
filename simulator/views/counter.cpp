#include "simulator/views/counter.hpp"

#include <algorithm>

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

}  // namespace lanewise::sim
