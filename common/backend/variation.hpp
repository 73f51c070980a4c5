#pragma once

// The choices that a specification leaves to a GPU, as one simulated run makes them.

#include "common/plan/case.hpp"

namespace lanewise {

// Which threads of a block share a subgroup.
enum class LaneOrder { by_rows, by_columns, in_tiles, half_filled, shuffled };

// The order of subgroups and of blocks.
enum class Schedule {
  forward,
  roughly_forward,  // backward within each few blocks, as a GPU might finish them
  backward,
  seeded,
};

// By default, as NVIDIA's CUDA computes.
struct FloatChoices {
  bool fuses = true;
  // And flushes denormals, rounds halves to even, and sums in another order.
  bool approximates = false;
  bool narrows_toward_zero = false;
  bool goes_to_the_limit = false;  // It approximates as Vulkan permits, and as no known GPU does.
  bool cancels = false;            // A shader's (a + b) - a is b, unless it is `precise`.
  bool errs_other_way = false;     // Each approximation lies on the other side of the true value.
  bool relaxes_precision = false;  // `mediump` has 16 bits.
  bool rounds_toward_zero = false;
  bool assumes_finite = false;  // A shader's comparisons take no operand to be a NaN or infinite.

  bool operator==(const FloatChoices&) const = default;
};

// Which value a relaxed or volatile load gives, of those that the memory model allows.
enum class Staleness { newest, oldest, seeded };

// A program's atomic loads are dealt out among so many sites, by their lines.
constexpr u32 kLoadSites = 8;

struct Variation {
  u32 width = kWarpLanes;  // of the shader's subgroups
  LaneOrder lanes = LaneOrder::by_rows;
  bool fills_by_default = true;    // Only a launch that says so may be `half_filled`.
  bool always_reconverges = true;  // If not, lanes meet again only where SPIR-V promises it.
  bool splits_switches = false;    // Lanes in one case run together only if their selectors agree.
  Schedule schedule = Schedule::forward;
  bool one_block_resident = false;
  bool reverses_atomics = false;  // The last lane of an atomic goes first.
  Staleness staleness = Staleness::newest;
  std::optional<u32> stale_site;  // If set, the other loads give the newest value.
  FloatChoices floats;
  u64 seed = 1;
};

// What a simulated run is to look for and to record.
struct SimulatorOptions {
  Variation variation;
  u64 budget = 0;  // of work, in units of about one lane's instruction
  bool robust_buffers = false;
  bool idioms_are_findings = false;  // and not notes: equal writes, and the like
  bool counts_lines = false;
  std::optional<TracedWarp> traced;
  bool samples_blocks = false;            // Past the budget, it runs a sample of blocks.
  std::optional<u64> most_blocks;         // of each launch, even if more would fit
  bool starts_with_last_block = false;    // of a sample
  std::optional<u64> most_bytes_touched;  // of its buffers; more is past the budget
  bool covers_lines = false;
  bool counts_written = false;  // elements of outputs
  bool records_comparisons = false;
  bool records_trail = false;
  bool holds_limits = false;  // the plan's, on what a launch costs
};

}  // namespace lanewise
