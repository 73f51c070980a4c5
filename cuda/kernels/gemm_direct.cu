// c = a * b with only b staged in shared memory. Each warp has rows of a to itself, and each lane
// loads 16 bytes of a row straight into its part of two fragments. That puts k in another order,
// so b's rows are staged in that order too.
//
// A lane's neighbouring words are in neighbouring registers only in the second operand. So a is
// that one, and the product is formed transposed.
#include "gemm_warps.cuh"

constexpr unsigned kLine = TILE_N / 8, kCopies = TILE_K * kLine / kBlock;
constexpr unsigned kPairs = TILE_K / MK / 2;  // of steps

// Two, to fill one while the other is read.
__shared__ uint4 slab_b[2][TILE_K][kLine + 1];

// A slab's fragments are loaded kAhead before their products.
constexpr unsigned kFragments = TILE_K / MK * kAcross, kAhead = 2;

// Of 32 values of k, a lane has 8t to 8t + 7. They stand for 2t and 2t + 1 of each eight.
__device__ unsigned line_of(unsigned row) { return row & ~30u | (row & 6) << 2 | (row & 24) >> 2; }

__global__ void __launch_bounds__(kBlock)
    gemm(const uint4* __restrict__ a, const uint4* __restrict__ b, SumWord* c, unsigned n,
         unsigned k) {
  const uint2 origin = tile_origin();
  const unsigned line = thread_index() / kLine, chunk = thread_index() % kLine;
  uint4 next_b[kCopies];
  uint4 from_a[kPairs][2 * kDown];
  FragmentA from_b[kFragments + kAhead];

  const auto fetch_b = [&](unsigned slab) {
    const unsigned depth = slab_depth(k, slab);
    FOR(i, kCopies)
      next_b[i] = b[(depth + i * kBlock / kLine + line) * (n / 8) + origin.x / 8 + chunk];
  };
  const auto stage = [&](unsigned slot) {
    FOR(i, kCopies) slab_b[slot][line_of(i * kBlock / kLine) + line_of(line)][chunk] = next_b[i];
  };
  const auto fetch_a = [&](unsigned slab, unsigned pair) {
    const unsigned row = origin.y + warp_origin().y + lane() / 4;
    FOR(i, 2 * kDown)
      from_a[pair][i] =
          a[(row + 8 * i) * (k / 8) + slab_depth(k, slab) / 8 + 4 * pair + lane() % 4];
  };
  const auto fragment_of_a = [&](unsigned step, unsigned i) {
    const uint4 upper = from_a[step / 2][2 * i], lower = from_a[step / 2][2 * i + 1];
    return step % 2 == 0 ? FragmentB{{{upper.x, upper.y}, {lower.x, lower.y}}}
                         : FragmentB{{{upper.z, upper.w}, {lower.z, lower.w}}};
  };
  const auto load_b = [&](unsigned slot, unsigned f) {
    const unsigned own = f % kFragments / kAcross * MK + lane() / 16 * 8 + lane() % 8;
    from_b[f] = load_blocks<FragmentA, true>(&slab_b[slot][own][f % kAcross * 2 + lane() / 8 % 2]);
  };

  Sums sums = {};
  fetch_b(0);
  FOR(pair, kPairs) fetch_a(0, pair);
  stage(0);
  fetch_b(1);
  __syncthreads();
  FOR(f, kAhead) load_b(0, f);

  unsigned slab = 0;
#pragma unroll 1
  do {
    FOR(f, kFragments) {
      const unsigned step = f / kAcross, j = f % kAcross;
      if (f == kFragments / 8) {
        stage(1 - slab % 2);
        fetch_b(slab + 2);
      }
      if (f + kAhead == kFragments) __syncthreads();
      load_b(f + kAhead < kFragments ? slab % 2 : 1 - slab % 2, f + kAhead);
      FOR(i, kDown) multiply_add(from_b[f], fragment_of_a(step, i), sums[i][j]);
      if (step % 2 == 1 && j == kAcross - 1) fetch_a(slab + 1, step / 2);
    }
    FOR(f, kAhead) from_b[f] = from_b[kFragments + f];
  } while (++slab < part_depth(k) / TILE_K);

  c += (first_row() + origin.y + warp_origin().y + lane() % 4 * 2) * n + origin.x + lane() / 4;
  FOR(i, kDown)
    FOR(j, kAcross)
      FOR(e, 8) {
        c[(i * MM + e / 4 * 8 + e % 2) * n + j * MN + e / 2 % 2 * 8] =
            sums[i][j].words[e / 4][e % 4];
      }
}
