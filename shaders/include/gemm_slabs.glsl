// The slabs of a and b, TILE_K deep, that a block multiplies, as lines of chunks. A line is a row of
// a, and a row or a column of b. Its twin is cuda/kernels/include/gemm_slabs.cuh.

const uint kPerChunk = CHUNK_BYTES / IN_BYTES;
const uint kLinesA = TILE_M, kLineA = TILE_K / kPerChunk;
const uint kLinesB = B_BY_COLUMNS == 1 ? TILE_N : TILE_K, kLineB = TILE_N * TILE_K / kLinesB / kPerChunk;

// Does `copy`, with `i`, `line` and `chunk`, for this thread's share of a slab.
const uint kCopiesA = (kLinesA * kLineA + kBlock - 1) / kBlock, kCopiesB = (kLinesB * kLineB + kBlock - 1) / kBlock;
#define FOR_EACH_CHUNK(lines, length, copy)                                                    \
  FOR(i, (lines * length + kBlock - 1) / kBlock) {                                             \
    const uint line = i * kBlock / length + thread_index() / length;                           \
    const uint chunk = i * kBlock % length + thread_index() % length;                          \
    if (lines * length % kBlock == 0 || line < lines) copy;                                    \
  }

// Where a chunk of the slab that starts `depth` into k lies in its matrix.
uint chunk_of_a(uvec2 origin, uint depth, uint line, uint chunk) {
  return (origin.y + line) * (k / kPerChunk) + depth / kPerChunk + chunk;
}

uint chunk_of_b(uvec2 origin, uint depth, uint line, uint chunk) {
  if (B_BY_COLUMNS == 1) return chunk_of_a(origin.yx, depth, line, chunk);
  return (depth + line) * (n / kPerChunk) + origin.x / kPerChunk + chunk;
}
