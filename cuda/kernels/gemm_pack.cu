// Rewrites a and b for gemm_packed.cu. A strip is the rows of a, or the columns of b, that one warp
// multiplies. For each of its steps along k come its fragments, each as the lanes hold it.
#include "gemm_tiles.cuh"
#include "matrices.cuh"

constexpr unsigned kFragments = TILE_M / WARPS_M / MM;  // in a step of either strip
constexpr unsigned kWarps = 8;

// From global memory a fragment is loaded an element or two at a time. So each lane loads 16 bytes
// of it, and the warp passes it through shared memory.
constexpr unsigned kPitch = 3;
__shared__ uint4 passing[kWarps][16][kPitch];

__device__ const uint4* pass(uint4 chunk) {
  __syncwarp();
  passing[warp()][lane() / 2][lane() % 2] = chunk;
  __syncwarp();
  return &passing[warp()][lane() % 16][lane() / 16];
}

// A warp packs one step of one strip. The first `strips_a` rows of the grid take a.
__global__ void pack(const uint4* __restrict__ a, const uint4* __restrict__ b, FragmentA* packed_a,
                     FragmentB* packed_b, unsigned n, unsigned k, unsigned strips_a) {
  const unsigned steps = k / MK;
  const unsigned index = blockIdx.x * kWarps + warp();
  if (index >= steps) return;
  uint4 chunks[kFragments];
  if (blockIdx.y < strips_a) {
    const unsigned strip = blockIdx.y, step = index;
    FOR(i, kFragments)
      chunks[i] = a[((strip * kFragments + i) * MM + lane() / 2) * (k / 8) + step * 2 + lane() % 2];
    FOR(i, kFragments) {
      packed_a[((strip * steps + step) * kFragments + i) * kWidth + lane()] =
          load_blocks<FragmentA, false>(pass(chunks[i]));
    }
  } else {
    // Neighbouring warps take neighbouring strips, and so read along b's rows.
    const unsigned at = (blockIdx.y - strips_a) * steps + index, strips = gridDim.y - strips_a;
    const unsigned strip = at % strips, step = at / strips;
    FOR(j, kFragments)
      chunks[j] = b[(step * MK + lane() / 2) * (n / 8) + (strip * kFragments + j) * 2 + lane() % 2];
    FOR(j, kFragments) {
      packed_b[((strip * steps + step) * kFragments + j) * kWidth + lane()] =
          load_blocks<FragmentB, true>(pass(chunks[j]));
    }
  }
}
