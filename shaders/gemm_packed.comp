#version 450
// c = a * b from what gemm_pack.comp wrote. Each warp loads its fragments straight into registers, 16
// bytes a lane, and L1 serves the warps that share them. There is no barrier, and no slab.
#extension GL_EXT_buffer_reference : require
#include "matrices.glsl"

// By address, since for a bound buffer NVIDIA's compiler spends a register on each load's offset.
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Quads { uvec4 at[]; };
layout(binding = 0) writeonly buffer C { uvec4 c[]; };
layout(push_constant) uniform Args { uint64_t packed_a, packed_b; uint n, k; };

#include "gemm_warps.glsl"
#include "gemm_packing.glsl"

// The loads run AHEAD steps before their products, and so that far past the end.
uvec4 from_a[AHEAD + UNROLL][kDown];
uvec4 from_b[AHEAD + UNROLL][kAcross];
uint64_t next_a, next_b;

void fetch(uint s) {
  FOR(i, kDown) from_a[s][i] = Quads(next_a).at[(s * kDown + i) * WIDTH];
  FOR(j, kAcross) from_b[s][j] = Quads(next_b).at[(s * kAcross + j) * WIDTH];
}

void main() {
  const uvec2 origin = tile_origin();
  const uint steps = k / MK, first = first_depth(k) / MK;
  next_a = packed_a + uint64_t((origin.y + warp_origin().y) / MM * steps * WIDTH + first * kDown * WIDTH + lane()) * 16;
  next_b = packed_b + uint64_t((origin.x + warp_origin().x) / MN * steps * WIDTH + first * kAcross * WIDTH + lane()) * 16;
  FOR(i, kDown) FOR(j, kAcross) sums[i][j] = FragmentC(0);
  FOR(s, AHEAD) fetch(s);

  uint step = 0;
  [[dont_unroll]] do {
    FOR(s, UNROLL) {
      fetch(s + AHEAD);
      FOR(i, kDown) FOR(j, kAcross) sums[i][j] = coopMatMulAdd(unpacked_a(from_a[s][i]), unpacked_b(from_b[s][j]), sums[i][j]);
    }
    FOR(s, AHEAD) {
      from_a[s] = from_a[UNROLL + s];
      from_b[s] = from_b[UNROLL + s];
    }
    next_a += UNROLL * kDown * WIDTH * 16;
    next_b += UNROLL * kAcross * WIDTH * 16;
  } while ((step += UNROLL) < part_depth(k) / MK);
  store_sums(origin);
}
