// Where the sort's keys and values lie in memory. Its twin is cuda/kernels/include/sort_records.cuh.
//
// A write that fills only part of a 32-byte sector is slow, and each digit's run ends in two of
// them. So between passes each key lies beside its value, which halves the number of runs: the
// first half of the pairs in the keys' buffer, and the second in the values'. Each half is whole
// tiles. The few records after them stay apart, as they are in the input and the output.

layout(binding = 0) readonly buffer KeysIn { uint keys_in[]; };
layout(binding = 1) writeonly buffer KeysOut { uint keys_out[]; };
layout(binding = 2) readonly buffer ValuesIn { uint values_in[]; };
layout(binding = 3) writeonly buffer ValuesOut { uint values_out[]; };
layout(binding = 0) readonly buffer FirstPairsIn { uvec2 first_pairs_in[]; };
layout(binding = 1) writeonly buffer FirstPairsOut { uvec2 first_pairs_out[]; };
layout(binding = 2) readonly buffer SecondPairsIn { uvec2 second_pairs_in[]; };
layout(binding = 3) writeonly buffer SecondPairsOut { uvec2 second_pairs_out[]; };

// How many pairs each buffer has, before the pass and after it.
uint split_in() { return PAIRS == 1 && pass > 0 ? n / (2 * LAST_TILE) * LAST_TILE : 0; }
uint split_out() { return PAIRED_OUT == 1 ? n / (2 * LAST_TILE) * LAST_TILE : 0; }

uint load_key(uint i) {
  const uint split = split_in();
  if (i < split) return ordered(keys_in[2 * i]);
  if (i < 2 * split) return ordered(values_in[2 * (i - split)]);
  return ordered(keys_in[i]);
}

// These two are macros because a function cannot take a buffer.
#define load_pairs(from, first, keys, values)         \
  FOR_EACH_ITEM {                                     \
    const uvec2 pair = from[(first) + item * kWidth]; \
    keys[item] = pair.x;                              \
    values[item] = pair.y;                            \
  }

// Past the end the keys are all ones, which sort last and are never written.
#define load_words(from, first, is_whole, words)                                                \
  if (is_whole) {                                                                               \
    FOR_EACH_ITEM words[item] = from[first + item * kWidth];                                    \
  } else {                                                                                      \
    const uint last = as_stored(~0u);                                                           \
    FOR_EACH_ITEM words[item] = first + item * kWidth < n ? from[first + item * kWidth] : last; \
  }

// Each warp has one stretch of the tile.
void load_tile(uint tile, out uint keys[ITEMS], out uint values[ITEMS]) {
  const uint split = split_in();
  const uint first = tile * kTile + warp() * ITEMS * kWidth + lane();
  if (tile * kTile < split) {
    load_pairs(first_pairs_in, first, keys, values);
  } else if (tile * kTile < 2 * split) {
    load_pairs(second_pairs_in, first - split, keys, values);
  } else {
    const bool is_whole = n - tile * kTile >= kTile;
    load_words(keys_in, first, is_whole, keys);
    if (PAIRS == 1) load_words(values_in, first, is_whole, values);
  }
  FOR_EACH_ITEM keys[item] = ordered(keys[item]);
}

void load_values(uint tile, out uint values[ITEMS]) {
  uint unused[ITEMS];
  load_tile(tile, unused, values);
}

// GLSL cannot ask L2 to fetch the keys that a later block will load. So this loads one word of each
// 64 bytes, each lane from a bank of its own, and nothing waits for them until `keep`.
const uint kTouches = (ITEMS + 15) / 16;

void touch_tile(uint tile, out uint words[kTouches]) {
  [[unroll]] for (uint t = 0; t < kTouches; ++t) {
    const uint at = min((t * kBlock + thread_index()) * 16, kTile - 16) + lane() / 2 % 16;
    words[t] = TOUCH > 0 ? keys_in[min(tile * kTile + at, n - 1)] : 0;
  }
}

// There is no fifth pass, but the compiler cannot know that.
void keep(uint words[kTouches]) {
  uint bits = 0;
  [[unroll]] for (uint t = 0; t < kTouches; ++t) bits |= words[t];
  if (TOUCH > 0 && (bits >> 31) + 4 == pass) keys_out[0] = 0;
}

void store_record(uint i, uint key, uint value) {
  key = as_stored(key);
  const uint split = split_out();
  const bool is_apart = i - 2 * split < n - 2 * split;
  if (i < split) first_pairs_out[i] = uvec2(key, value);
  if (i - split < split) second_pairs_out[i - split] = uvec2(key, value);
  if (is_apart) keys_out[i] = key;
  if (is_apart && PAIRS == 1) values_out[i] = value;
}
