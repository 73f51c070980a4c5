#version 450
// c = a * b in full f32, which matrix units do not have. The block stages slabs of a and b, TILE_K
// deep, in shared memory, and each thread sums DOWN x ACROSS squares of 4x4.
#include "lanes.glsl"
#include "gemm_tiles.glsl"

layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) readonly buffer B { vec4 b[]; };
layout(binding = 2) writeonly buffer C { vec4 c[]; };
layout(push_constant) uniform Args { uint n, k; };

const uint kBlock = TILE_M * TILE_N / (16 * DOWN * ACROSS);
const uint kLineA = TILE_K / 4, kLineB = TILE_N / 4;  // in quads
const uint kCopiesA = TILE_M * kLineA / kBlock, kCopiesB = TILE_K * kLineB / kBlock;

// Two of each, to fill one while the other is read. a is transposed, so that one load gives a thread
// four rows, and one more quad a line keeps that free of bank conflicts.
shared vec4 slab_a[2][TILE_K][TILE_M / 4 + 1];
shared vec4 slab_b[2][TILE_K][kLineB];

// The next slab waits in registers, so that its loads run beside the products.
vec4 next_a[kCopiesA];
vec4 next_b[kCopiesB];

void fetch(uvec2 origin, uint slab) {
  const uint depth = slab_depth(k, slab), t = gl_LocalInvocationID.x;
  FOR(i, kCopiesA) next_a[i] = a[(origin.y + i * kBlock / kLineA + t / kLineA) * (k / 4) + depth / 4 + t % kLineA];
  FOR(i, kCopiesB) next_b[i] = b[(depth + i * kBlock / kLineB + t / kLineB) * (n / 4) + origin.x / 4 + t % kLineB];
}

void stage(uint slot) {
  const uint t = gl_LocalInvocationID.x, row = t / kLineA;
  FOR(i, kCopiesA) FOR(e, 4) slab_a[slot][t % kLineA * 4 + e][i * kBlock / kLineA / 4 + row / 4][row % 4] = next_a[i][e];
  FOR(i, kCopiesB) slab_b[slot][i * kBlock / kLineB + t / kLineB][t % kLineB] = next_b[i];
}

// This thread's first square, in quads. Each 32 threads are 8 across and 4 down, in pairs, so that
// they load few different quads.
uvec2 first_square() {
  const uint t = gl_LocalInvocationID.x, groups_across = kLineB / (8 * ACROSS);
  return uvec2(t / 32 % groups_across * 8 * ACROSS + t / 2 % 8, t / 32 / groups_across * 4 * DOWN + t % 32 / 16 * 2 + t % 2);
}

// Each step loads the numbers of the next.
vec4 from_a[2][DOWN];
vec4 from_b[2][ACROSS];

void load(uint slot, uint step) {
  FOR(i, DOWN) from_a[step % 2][i] = slab_a[slot][step][first_square().y + 4 * i];
  FOR(j, ACROSS) from_b[step % 2][j] = slab_b[slot][step][first_square().x + 8 * j];
}

void main() {
  const uvec2 origin = tile_origin();
  vec4 sums[4 * DOWN][ACROSS];
  FOR(i, 4 * DOWN) FOR(j, ACROSS) sums[i][j] = vec4(0);
  fetch(origin, 0);
  stage(0);
  fetch(origin, 1);
  barrier();
  load(0, 0);

  // In the loop's condition, this would cost NVIDIA's compiler 3%.
  const uint slabs = part_depth(k) / TILE_K;
  [[dont_unroll]] for (uint slab = 0; slab < slabs; ++slab) {
    FOR(step, TILE_K) {
      if (step < TILE_K - 1) {
        load(slab % 2, step + 1);
      } else {
        stage(1 - slab % 2);
        fetch(origin, slab + 2);
        barrier();
        load(1 - slab % 2, 0);
      }
      FOR(i, 4 * DOWN) FOR(j, ACROSS) sums[i][j] = fma(vec4(from_a[step % 2][i / 4][i % 4]), from_b[step % 2][j], sums[i][j]);
    }
  }

  const uint row = first_row() + origin.y + 4 * first_square().y, column = origin.x / 4 + first_square().x;
  FOR(i, 4 * DOWN) FOR(j, ACROSS) c[(row + i / 4 * 16 + i % 4) * (n / 4) + column + 8 * j] = sums[i][j];
}
