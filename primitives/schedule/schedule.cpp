#include "primitives/schedule/schedule.hpp"

#include <algorithm>

namespace lanewise::primitives {
namespace {

using enum Slot;

// Gives a step at least one block for each tile, in as few rows as the device allows.
Step over_tiles(Step step, u32 tiles, const Hardware& hardware) {
  step.rows = tiles_of(tiles, hardware.max_columns);
  step.columns = tiles_of(tiles, step.rows);
  return step;
}

Schedule reduction(const Tuning& tuning) {
  const u32 blocks =
      std::min(tiles_of(tuning.n, u64{4} * tuning.block * tuning.items), tuning.blocks);
  return {{{finished, 1}, {partials, blocks}},
          {{.file = "reduce",
            .kernel = "reduce",
            .defines = {{"BLOCK", tuning.block},
                        {"ITEMS", tuning.items},
                        {"IS_FLOAT", tuning.primitive == Primitive::reduce_f32}},
            .block = tuning.block,
            .columns = blocks,
            .buffers = {x, y, partials, finished},
            .scalars = {tuning.n}}}};
}

// Scan and compaction.
Schedule single_pass(Step step, const Tuning& tuning, const Hardware& hardware) {
  const u32 tiles = tiles_of(tuning.n, tile_of(tuning, hardware));
  Schedule schedule{{{state, 2 * (1 + u64{tiles} * tuning.pitch)}}};
  if (tiles > 1 || tuning.ticket == 1)  // A lone tile reads no status.
    schedule.steps.push_back(clearing(state, schedule.scratch_words[state]));
  step.defines.insert({{"WIDTH", hardware.width},
                       {"BLOCK", tuning.block},
                       {"ITEMS", tuning.items},
                       {"PITCH", tuning.pitch},
                       {"TICKET", tuning.ticket}});
  step.block = tuning.block;
  step.scalars = {tuning.n, tuning.spins, tuning.silent};
  schedule.steps.push_back(over_tiles(std::move(step), tiles, hardware));
  return schedule;
}

// Adds to the start of `bins`: 256 counts for each byte of an element, which has 1 or 4 `places`.
Step counting(Slot bins, u32 places, const Tuning& tuning, const Hardware& hardware) {
  const u32 tiles = tiles_of(tuning.n, u64{16} / places * tuning.block * tuning.items);
  const u32 sms = hardware.sm_count > 0 ? hardware.sm_count : 64;
  return {.file = "histogram",
          .kernel = "histogram",
          .defines = {{"BLOCK", tuning.block}, {"ITEMS", tuning.items}, {"PLACES", places}},
          .block = tuning.block,
          .columns = std::min(tiles, tuning.blocks_per_sm * sms),
          .buffers = {x, bins},
          .scalars = {tuning.n}};
}

// What both of the sort's kernels take. Keys alone do not use the last two buffers.
Step sorting(Slot from, Slot to, const Tuning& tuning, const Hardware& hardware,
             SortOptions options) {
  const bool pairs = tuning.primitive == Primitive::sort_pairs;
  const auto values_of = [&](Slot keys) {
    return pairs ? static_cast<Slot>(static_cast<int>(keys) + 1) : keys;
  };
  return {.defines = {{"WIDTH", hardware.width},
                      {"PAIRS", pairs},
                      {"RANK_BY_ATOMICS", options.by_atomics && hardware.width <= 32},
                      {"UNROLL", !hardware.is_cpu}},
          .buffers = {from, to, values_of(from), values_of(to)}};
}

Schedule sort_in_one_block(const Tuning& tuning, const Hardware& hardware, SortOptions options) {
  Step step = sorting(x, y, tuning, hardware, options);
  step.file = step.kernel = "sort_block";
  step.block = lone_warps(hardware) * hardware.width;
  step.defines.insert({{"WARPS", lone_warps(hardware)}, {"ITEMS", tiles_of(tuning.n, step.block)}});
  step.scalars = {tuning.n};
  return {{}, {step}};
}

Schedule sort_in_passes(const Tuning& tuning, const Hardware& hardware, SortOptions options) {
  constexpr u32 kStateWords = 4 * kDigits + 32;  // the histograms and the tickets
  const bool pairs = tuning.primitive == Primitive::sort_pairs;
  const u32 tile = tile_of(tuning, hardware);
  const u64 state_words = kStateWords + u64{tiles_of(tuning.n, tile)} * kDigits;
  Tuning histogram = default_tuning(Primitive::histogram, kMaxKeys, hardware);
  histogram.n = tuning.n;
  Schedule schedule{{{spare, tuning.n}, {state, state_words}},
                    {clearing(state, state_words), counting(state, 4, histogram, hardware)}};
  if (pairs) schedule.scratch_words[spare_values] = tuning.n;

  // The pass is an argument and not a define, because NVIDIA's Vulkan is slow to fetch new code.
  Slot from = x;
  for (u32 pass = 0; pass < options.passes; ++pass) {
    const u32 left = options.passes - pass;
    const u32 scale = left == 1 ? tuning.last_scale : 1;
    const Slot to = left % 2 == 1 ? y : spare;
    Step step = sorting(from, to, tuning, hardware, options);
    step.file = "sort";
    step.kernel = "sort_pass";
    step.defines.insert({{"WARPS", tuning.warps * scale},
                         {"ITEMS", tuning.items},
                         {"PARTS", tuning.parts},
                         {"WINDOW", tuning.window},
                         {"ALIGNED", tuning.aligned == 1 && hardware.width >= 16},
                         {"TOUCH", tuning.touch},
                         {"TICKET", tuning.ticket},
                         {"EARLY", tuning.early},
                         {"LAST_TILE", tile * tuning.last_scale},
                         {"PAIRED_OUT", pairs && left > 1}});
    step.block = tuning.warps * scale * hardware.width;
    step.buffers.push_back(state);
    step.scalars = {tuning.n, pass, tuning.spins, tuning.silent};
    schedule.steps.push_back(
        over_tiles(std::move(step), tiles_of(tuning.n, u64{tile} * scale), hardware));
    from = to;
  }
  return schedule;
}

}  // namespace

Schedule schedule_of(const Tuning& tuning, const Hardware& hardware, SortOptions sort) {
  switch (tuning.primitive) {
    case Primitive::reduce_u32:
    case Primitive::reduce_f32: return reduction(tuning);
    case Primitive::inclusive_scan:
    case Primitive::exclusive_scan:
      return single_pass({.file = "scan",
                          .kernel = "scan",
                          .defines = {{"INCLUSIVE", tuning.primitive == Primitive::inclusive_scan}},
                          .buffers = {x, y, state}},
                         tuning, hardware);
    case Primitive::compact:
      return single_pass({.file = "compact", .kernel = "compact", .buffers = {x, y, state, count}},
                         tuning, hardware);
    case Primitive::histogram:
      return {{}, {clearing(y, kDigits), counting(y, 1, tuning, hardware)}};
    case Primitive::sort_keys:
    case Primitive::sort_pairs: break;
  }
  return (tuning.one_block == 1 ? sort_in_one_block : sort_in_passes)(tuning, hardware, sort);
}

Step clearing(Slot slot, u64 words) {
  constexpr u32 kBlock = 128;        // the most that Vulkan promises
  constexpr u32 kMostBlocks = 2048;  // More would wait for their launch, and not for the memory.
  return {.file = "clear",
          .kernel = "clear",
          .block = kBlock,
          .columns = std::min(tiles_of(words, kBlock), kMostBlocks),
          .buffers = {slot},
          .scalars = {static_cast<u32>(words)}};
}

u32 tile_of(const Tuning& tuning, const Hardware& hardware) {
  if (is_sort(tuning.primitive)) return tuning.warps * hardware.width * tuning.items;
  return (tuning.primitive == Primitive::compact ? 1 : 4) * tuning.block * tuning.items;
}

}  // namespace lanewise::primitives
