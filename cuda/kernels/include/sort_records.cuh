// Where the sort's keys and values lie in memory. Its twin is shaders/include/sort_records.glsl.
//
// A write that fills only part of a 32-byte sector is slow, and each digit's run ends in two of
// them. So between passes each key lies beside its value, which halves the number of runs: the
// first half of the pairs in the keys' buffer, and the second in the values'. Each half is whole
// tiles. The few records after them stay apart, as they are in the input and the output.
#pragma once

struct Buffers {
  const unsigned* __restrict__ keys_in;
  unsigned* __restrict__ keys_out;
  const unsigned* __restrict__ values_in;
  unsigned* __restrict__ values_out;
  unsigned n;
  unsigned pass;
};

// How many pairs each buffer has, before the pass and after it.
__device__ inline unsigned split_in(const Buffers& io) {
  return PAIRS == 1 && io.pass > 0 ? io.n / (2 * LAST_TILE) * LAST_TILE : 0;
}

__device__ inline unsigned split_out(const Buffers& io) {
  return PAIRED_OUT == 1 ? io.n / (2 * LAST_TILE) * LAST_TILE : 0;
}

__device__ inline unsigned load_key(const Buffers& io, unsigned i) {
  const unsigned split = split_in(io);
  if (i < split) return io.keys_in[2 * i];
  if (i < 2 * split) return io.values_in[2 * (i - split)];
  return io.keys_in[i];
}

__device__ inline void load_pairs(const unsigned* from, unsigned first, unsigned (&keys)[ITEMS],
                                  unsigned (&values)[ITEMS]) {
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const uint2 pair = __ldg(reinterpret_cast<const uint2*>(from) + first + item * kWidth);
    keys[item] = pair.x;
    values[item] = pair.y;
  }
}

// Past the end the words are all ones, which sort last and are never written.
__device__ inline void load_words(const unsigned* from, unsigned first, bool is_whole, unsigned n,
                                  unsigned (&words)[ITEMS]) {
  if (is_whole) {
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item) words[item] = __ldg(from + first + item * kWidth);
  } else {
#pragma unroll
    for (unsigned item = 0; item < ITEMS; ++item)
      words[item] = first + item * kWidth < n ? __ldg(from + first + item * kWidth) : ~0u;
  }
}

// Each warp has one stretch of the tile.
__device__ inline void load_tile(const Buffers& io, unsigned tile, unsigned (&keys)[ITEMS],
                                 unsigned (&values)[ITEMS]) {
  const unsigned split = split_in(io);
  const unsigned first = tile * kTile + warp() * ITEMS * kWidth + lane();
  if (tile * kTile < split) {
    load_pairs(io.keys_in, first, keys, values);
  } else if (tile * kTile < 2 * split) {
    load_pairs(io.values_in, first - split, keys, values);
  } else {
    const bool is_whole = io.n - tile * kTile >= kTile;
    load_words(io.keys_in, first, is_whole, io.n, keys);
    if (PAIRS == 1) load_words(io.values_in, first, is_whole, io.n, values);
  }
}

__device__ inline void load_values(const Buffers& io, unsigned tile, unsigned (&values)[ITEMS]) {
  unsigned unused[ITEMS];
  load_tile(io, tile, unused, values);
}

// Has L2 fetch a tile that a later block will load, without waiting for it. GLSL has no such
// request.
__device__ inline void prefetch_tile(const Buffers& io, unsigned tile) {
#if PREFETCH > 0 && __CUDA_ARCH__ >= 900
  if (thread_index() != 0 || tile >= io.n / kTile) return;
  const auto prefetch = [](const unsigned* from, unsigned words) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(4 * words));
  };
  const unsigned split = split_in(io), first = tile * kTile;
  if (first < split) {
    prefetch(io.keys_in + 2 * first, 2 * kTile);
  } else if (first < 2 * split) {
    prefetch(io.values_in + 2 * (first - split), 2 * kTile);
  } else {
    prefetch(io.keys_in + first, kTile);
    if (PAIRS == 1) prefetch(io.values_in + first, kTile);
  }
#endif
}

__device__ inline void store_record(const Buffers& io, unsigned i, unsigned key, unsigned value) {
  const unsigned split = split_out(io);
  const bool is_apart = i - 2 * split < io.n - 2 * split;
  if (i < split) reinterpret_cast<uint2*>(io.keys_out)[i] = {key, value};
  if (i - split < split) reinterpret_cast<uint2*>(io.values_out)[i - split] = {key, value};
  if (is_apart) io.keys_out[i] = key;
  if (is_apart && PAIRS == 1) io.values_out[i] = value;
}
