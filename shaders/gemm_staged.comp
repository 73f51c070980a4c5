#version 450
// c = a * b on the matrix units, with nothing but VK_KHR_cooperative_matrix. The block stages slabs
// of a and b in shared memory, and each warp multiplies fragments of them into its part of the tile.
#include "matrices.glsl"

layout(binding = 0) readonly buffer A { CHUNK a[]; };
layout(binding = 1) readonly buffer B { CHUNK b[]; };
layout(binding = 2) writeonly buffer C { uvec4 c[]; };
layout(push_constant) uniform Args { uint n, k; };

#include "gemm_warps.glsl"
#include "gemm_slabs.glsl"

// One more chunk a line keeps a fragment's lines in different banks.
const uint kPitchA = kLineA + 1, kPitchB = kLineB + 1;
shared CHUNK slab_a[kLinesA * kPitchA];
shared CHUNK slab_b[kLinesB * kPitchB];

// The next slab waits in registers, so that its loads run beside the products.
CHUNK next_a[kCopiesA];
CHUNK next_b[kCopiesB];

void fetch(uvec2 origin, uint slab) {
  const uint depth = slab_depth(k, slab);
  FOR_EACH_CHUNK(kLinesA, kLineA, next_a[i] = a[chunk_of_a(origin, depth, line, chunk)])
  FOR_EACH_CHUNK(kLinesB, kLineB, next_b[i] = b[chunk_of_b(origin, depth, line, chunk)])
}

void stage() {
  FOR_EACH_CHUNK(kLinesA, kLineA, slab_a[line * kPitchA + chunk] = next_a[i])
  FOR_EACH_CHUNK(kLinesB, kLineB, slab_b[line * kPitchB + chunk] = next_b[i])
}

void main() {
  const uvec2 origin = tile_origin();
  FOR(i, kDown) FOR(j, kAcross) sums[i][j] = FragmentC(0);
  fetch(origin, 0);
  stage();
  fetch(origin, 1);

  [[dont_unroll]] for (uint slab = 0; slab < part_depth(k) / TILE_K; ++slab) {
    barrier();
    FOR(step, TILE_K / MK) {
      FragmentA from_a[kDown];
      FragmentB from_b[kAcross];
      FOR(j, kAcross) {
        const uint column = warp_origin().x + j * MN;
#if B_BY_COLUMNS
        coopMatLoad(from_b[j], slab_b, column * kPitchB + step * MK / kPerChunk, kPitchB, kByColumns);
#else
        coopMatLoad(from_b[j], slab_b, step * MK * kPitchB + column / kPerChunk, kPitchB, kByRows);
#endif
      }
      FOR(i, kDown) {
        coopMatLoad(from_a[i], slab_a, (warp_origin().y + i * MM) * kPitchA + step * MK / kPerChunk, kPitchA, kByRows);
      }

      // The slab has been read, so the next can replace it while the last products run.
      if (step == TILE_K / MK - 1) {
        barrier();
        stage();
        fetch(origin, slab + 2);
      }
      FOR(i, kDown) FOR(j, kAcross) sums[i][j] = coopMatMulAdd(from_a[i], from_b[j], sums[i][j]);
    }
  }
  store_sums(origin);
}
