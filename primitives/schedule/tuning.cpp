#include "primitives/schedule/tuning.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "primitives/schedule/shipped.hpp"

namespace lanewise::primitives {
namespace {

// In the order of Primitive.
constexpr std::array<std::string_view, 8> kExercises{
    "reduce/u32",  "reduce/f32",   "scan/inclusive", "scan/exclusive",
    "compact/u32", "histogram/u8", "sort/keys",      "sort/pairs"};

// Up to this size, large tiles would leave most of the GPU idle.
u32 small_size(const Hardware& hardware) { return 8192 * hardware.sm_count; }

bool is_small(const Tuning& tuning, const Hardware& hardware) {
  return hardware.sm_count > 0 && tuning.n <= small_size(hardware);
}

template <u32 OnGpu, u32 OnCpu = OnGpu>
u32 fixed(const Tuning& /*earlier*/, const Hardware& hardware) {
  if (hardware.is_cpu) return OnCpu;
  return OnGpu;
}

template <u32 OnGpu, u32 OnCpu = OnGpu>
u32 block_of(const Tuning& earlier, const Hardware& hardware) {
  return std::min(fixed<OnGpu, OnCpu>(earlier, hardware), std::bit_floor(hardware.max_threads));
}

// For threads that take PerItem elements with each. On a GPU a small input gets a third as many, or
// just enough for one tile.
template <u32 PerItem, u32 OnGpu, u32 OnCpu>
u32 look_back_items(const Tuning& earlier, const Hardware& hardware) {
  if (hardware.is_cpu) return OnCpu;
  const u64 quad_each = u64{4} * hardware.width;
  const u32 for_one_tile =
      tiles_of(tiles_of(earlier.n, quad_each) * quad_each, u64{earlier.block} * PerItem);
  if (for_one_tile <= OnGpu) return for_one_tile;
  return is_small(earlier, hardware) ? OnGpu / 3 : OnGpu;
}

// A small input is spread over more SMs.
u32 histogram_items(const Tuning& earlier, const Hardware& hardware) {
  const u64 one_each = u64{16} * earlier.block * hardware.sm_count;
  return earlier.n <= one_each / 2 ? 1 : 4;
}

u32 tickets(const Tuning& /*earlier*/, const Hardware& hardware) {
  return hardware.starts_blocks_in_order ? 0 : 1;
}

constexpr u32 kSortBlock = 256;
constexpr u32 kSortParts = 2;

// Narrow warps make up the tile with more of them, and more items, to keep the statuses few.
u32 sort_warps(const Tuning& earlier, const Hardware& hardware) {
  return std::min(16U, block_of<kSortBlock>(earlier, hardware) / hardware.width);
}

// As many as leave an SM two blocks: 128 registers a thread, and 24 KiB a block.
u32 sort_items(const Tuning& earlier, const Hardware& hardware) {
  u32 usual = earlier.primitive == Primitive::sort_pairs ? 30 : 46;
  if (hardware.width < 32) usual = 192 / hardware.width;
  if (is_small(earlier, hardware)) usual = 8;
  return std::clamp(sort_room(hardware) / (earlier.warps * hardware.width) * kSortParts, 1U, usual);
}

u32 fits_one_block(const Tuning& earlier, const Hardware& hardware) {
  return earlier.n <= lone_capacity(hardware) ? 1 : 0;
}

// The last pass writes keys and values apart, so it needs twice the tile for runs as long in bytes.
u32 sort_last_scale(const Tuning& earlier, const Hardware& hardware) {
  const u32 warps = 2 * earlier.warps;
  const u32 block = warps * hardware.width;
  const u32 part = block * tiles_of(earlier.items, earlier.parts);
  const bool fits = block <= std::min(2 * kSortBlock, hardware.max_threads) &&
                    std::max(part, warps * kDigits) <= sort_room(hardware);
  return fits && !is_small(earlier, hardware) ? 2 : 1;
}

constexpr Choice kTicket{"ticket", &Tuning::ticket, tickets};
constexpr Choice kSpins{"spins", &Tuning::spins, fixed<1024, 16>};
constexpr Choice kSilent{"silent", &Tuning::silent, fixed<0>};

constexpr std::array kReduce{Choice{"block", &Tuning::block, block_of<512>},
                             Choice{"items", &Tuning::items, fixed<4>},
                             Choice{"blocks", &Tuning::blocks, fixed<512>}};

template <u32 PerItem, u32 OnGpu, u32 OnCpu>
constexpr std::array kLookBack{
    Choice{"block", &Tuning::block, block_of<256, 128>},
    Choice{"items", &Tuning::items, look_back_items<PerItem, OnGpu, OnCpu>},
    Choice{"pitch", &Tuning::pitch, fixed<16, 1>},
    kTicket,
    kSpins,
    kSilent};

constexpr std::array kHistogram{Choice{"block", &Tuning::block, block_of<1024>},
                                Choice{"items", &Tuning::items, histogram_items},
                                Choice{"blocks_per_sm", &Tuning::blocks_per_sm, fixed<1>}};

constexpr auto sort_with(const auto&... more) {
  return std::array{Choice{"warps", &Tuning::warps, sort_warps},
                    Choice{"items", &Tuning::items, sort_items},
                    Choice{"parts", &Tuning::parts, fixed<kSortParts>},
                    Choice{"window", &Tuning::window, fixed<8>},
                    Choice{"one_block", &Tuning::one_block, fits_one_block},
                    kTicket,
                    kSpins,
                    kSilent,
                    more...};
}

constexpr std::array kSortKeys = sort_with(Choice{"aligned", &Tuning::aligned, fixed<0>},
                                           Choice{"touch", &Tuning::touch, fixed<0>});
constexpr std::array kSortPairs =
    sort_with(Choice{"early", &Tuning::early, fixed<1>},
              Choice{"last_scale", &Tuning::last_scale, sort_last_scale});

Tuning choose(Primitive primitive, u32 n, const Hardware& hardware,
              std::span<const TunedParam> measured) {
  Tuning tuning{primitive, n};
  for (const Choice& choice : choices_of(primitive)) {
    const auto found = std::ranges::find_if(measured, [&](const TunedParam& param) {
      return param.least <= n && n <= param.most && param.name == choice.name &&
             param.exercise == kExercises.at(static_cast<std::size_t>(primitive)) &&
             param.card == hardware.name;
    });
    tuning.*choice.field = found != measured.end() ? found->value : choice.fit(tuning, hardware);
  }
  return tuning;
}

}  // namespace

std::span<const Choice> choices_of(Primitive primitive) {
  switch (primitive) {
    case Primitive::reduce_u32:
    case Primitive::reduce_f32: return kReduce;
    case Primitive::inclusive_scan:
    case Primitive::exclusive_scan: return kLookBack<4, 12, 4>;
    case Primitive::compact: return kLookBack<1, 48, 8>;
    case Primitive::histogram: return kHistogram;
    case Primitive::sort_keys: return kSortKeys;
    case Primitive::sort_pairs: break;
  }
  return kSortPairs;
}

Tuning default_tuning(Primitive primitive, u32 n, const Hardware& hardware) {
  return choose(primitive, n, hardware, {});
}

Tuning shipped_tuning(Primitive primitive, u32 n, const Hardware& hardware) {
  return choose(primitive, n, hardware, tuned_params());
}

std::vector<u32> tuning_steps(const Hardware& hardware) {
  std::vector<u32> steps{small_size(hardware)};
  for (const TunedParam& param : tuned_params()) {
    if (param.card == hardware.name) steps.insert(steps.end(), {param.least - 1, param.most});
  }
  return steps;
}

u32 sort_room(const Hardware& hardware) { return hardware.shared_bytes / 4 - 2 * kDigits; }

u32 lone_warps(const Hardware& hardware) {
  const u32 threads = std::min(2 * kSortBlock, hardware.max_threads);
  return std::bit_floor(
      std::min({16U, threads / hardware.width, sort_room(hardware) * 2 / 3 / kDigits}));
}

u32 lone_capacity(const Hardware& hardware) {
  const u32 warps = lone_warps(hardware);
  const u32 block = warps * hardware.width;
  return block * std::min(12U, (sort_room(hardware) - warps * kDigits) / block);
}

}  // namespace lanewise::primitives
