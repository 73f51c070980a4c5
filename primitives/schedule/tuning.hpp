#pragma once

// The primitives' params and their defaults, for the library and the exercises alike.
// docs/performance.md says what each sets.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::primitives {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

enum class Primitive {
  reduce_u32,
  reduce_f32,
  inclusive_scan,
  exclusive_scan,
  compact,
  histogram,
  sort_keys,
  sort_pairs,
};

constexpr bool is_sort(Primitive primitive) {
  return primitive == Primitive::sort_keys || primitive == Primitive::sort_pairs;
}

struct Hardware {
  std::string name;
  u32 width = 32;
  u32 max_threads = 1024;
  u32 shared_bytes = 48 << 10;
  u32 max_columns = 65535;  // of a grid
  u32 sm_count = 0;         // if it is known
  bool is_cpu = false;
  bool starts_blocks_in_order = false;
};

// A primitive has some of these.
struct Tuning {
  Primitive primitive{};
  u32 n = 0;
  u32 block = 0;
  u32 warps = 0;
  u32 items = 0;
  u32 blocks = 0;
  u32 blocks_per_sm = 0;
  u32 pitch = 0;
  u32 parts = 0;
  u32 window = 0;
  u32 one_block = 0;
  u32 ticket = 0;
  u32 spins = 0;
  u32 silent = 0;
  u32 aligned = 0;
  u32 touch = 0;
  u32 early = 1;
  u32 last_scale = 1;
};

// A param, and its default given `n` and the params before it.
struct Choice {
  std::string_view name;
  u32 Tuning::*field;
  u32 (*fit)(const Tuning& earlier, const Hardware&);
};

std::span<const Choice> choices_of(Primitive primitive);

Tuning default_tuning(Primitive primitive, u32 n, const Hardware& hardware);

// Likewise, with what tuning/ holds for the card in place of the defaults.
Tuning shipped_tuning(Primitive primitive, u32 n, const Hardware& hardware);

// The sizes above which the tile may grow, and the scratch memory therefore shrink.
std::vector<u32> tuning_steps(const Hardware& hardware);

constexpr u32 kDigits = 256;

// The words of shared memory that the sort has for its counters and a part of its tile.
u32 sort_room(const Hardware& hardware);

// The block that sorts a small input alone: its warps, and the most keys that it takes.
u32 lone_warps(const Hardware& hardware);
u32 lone_capacity(const Hardware& hardware);

// At least one, so that an empty problem still has a launch to write its result.
constexpr u32 tiles_of(u64 n, u64 tile) {
  return n == 0 ? 1 : static_cast<u32>((n - 1) / tile + 1);
}

}  // namespace lanewise::primitives
