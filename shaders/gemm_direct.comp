#version 450
// c = a * b with only b staged in shared memory. Each warp has rows of a to itself, and each lane
// loads 16 bytes of a row straight into its part of two fragments. That puts k in another order,
// so b's rows are staged in that order too.
//
// It counts on the lanes holding a fragment as PTX says, so it runs on NVIDIA's driver alone. There,
// a lane's neighbouring words are in neighbouring registers only in the second operand. So a is
// that one, and the product is formed transposed.
#include "matrices.glsl"
#include "gemm_tiles.glsl"
#include "gemm_packing.glsl"

layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) writeonly buffer C { uvec4 c[]; };
layout(push_constant) uniform Args { uint n, k; };

const uint kBlock = WARPS_M * WIDTH, kDown = TILE_M / WARPS_M / MM, kAcross = TILE_N / MN;
const uint kLine = TILE_N / 8, kPitch = kLine + 1, kCopies = TILE_K * kLine / kBlock;
const uint kPairs = TILE_K / MK / 2;  // of steps

// Two, to fill one while the other is read.
shared uvec4 slab_b[2 * TILE_K * kPitch];
uvec4 next_b[kCopies];
uvec4 from_a[kPairs][2 * kDown];

// A slab's fragments are loaded kAhead before their products.
const uint kFragments = TILE_K / MK * kAcross, kAhead = 2;
FragmentA from_b[kFragments + kAhead];

void fetch_b(uvec2 origin, uint slab) {
  const uint depth = slab_depth(k, slab);
  FOR(i, kCopies) next_b[i] = b[(depth + i * kBlock / kLine + thread_index() / kLine) * (n / 8) + origin.x / 8 + thread_index() % kLine];
}

// Of 32 values of k, a lane has 8t to 8t + 7. They stand for 2t and 2t + 1 of each eight.
uint line_of(uint row) { return row & ~30u | (row & 6) << 2 | (row & 24) >> 2; }

void stage(uint slot) {
  FOR(i, kCopies) slab_b[(slot * TILE_K + line_of(i * kBlock / kLine) + line_of(thread_index() / kLine)) * kPitch + thread_index() % kLine] = next_b[i];
}

void fetch_a(uvec2 origin, uint slab, uint pair) {
  const uint row = origin.y + warp() * kDown * MM + lane() / 4;
  FOR(i, 2 * kDown) from_a[pair][i] = a[(row + 8 * i) * (k / 8) + slab_depth(k, slab) / 8 + 4 * pair + lane() % 4];
}

FragmentB fragment_of_a(uint step, uint i) {
  FragmentB fragment;
  FOR(e, 8) fragment[e] = element_of(from_a[step / 2][2 * i + e / 4][step % 2 * 2 + e / 2 % 2], e % 2);
  return fragment;
}

void load_b(uint slot, uint f) {
  coopMatLoad(from_b[f], slab_b, (slot * TILE_K + f % kFragments / kAcross * MK) * kPitch + f % kAcross * 2, kPitch, kByColumns);
}

void main() {
  const uvec2 origin = tile_origin();
  FragmentC sums[kDown][kAcross];
  FOR(i, kDown) FOR(j, kAcross) sums[i][j] = FragmentC(0);
  fetch_b(origin, 0);
  FOR(pair, kPairs) fetch_a(origin, 0, pair);
  stage(0);
  fetch_b(origin, 1);
  barrier();
  FOR(f, kAhead) load_b(0, f);

  const uint slabs = part_depth(k) / TILE_K;
  uint slab = 0;
  [[dont_unroll]] do {
    FOR(f, kFragments) {
      const uint step = f / kAcross, j = f % kAcross;
      if (f == kFragments / 8) {
        stage(1 - slab % 2);
        fetch_b(origin, slab + 2);
      }
      if (f + kAhead == kFragments) barrier();
      load_b(f + kAhead < kFragments ? slab % 2 : 1 - slab % 2, f + kAhead);
      FOR(i, kDown) sums[i][j] = coopMatMulAdd(from_b[f], fragment_of_a(step, i), sums[i][j]);
      if (step % 2 == 1 && j == kAcross - 1) fetch_a(origin, slab + 1, step / 2);
    }
    FOR(f, kAhead) from_b[f] = from_b[kFragments + f];
  } while (++slab < slabs);

  const uint row = first_row() + origin.y + warp() * kDown * MM;
  FOR(i, kDown) FOR(j, kAcross) coopMatStore(sums[i][j], c, ((row + i * MM) * n + origin.x + j * MN) / 4, n / 4, kByColumns);
}
