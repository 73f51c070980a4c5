#version 450
// c = a * b from what gemm_pack.comp wrote. Each warp loads its fragments straight into registers, 16
// bytes a lane, and L1 serves the warps that share them. There is no barrier, and no slab.
#extension GL_EXT_buffer_reference : require
#include "matrices.glsl"

// By address, since for a bound buffer NVIDIA's compiler spends a register on each load's offset.
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Quads { uvec4 at[]; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint at[]; };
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

// There are no registers to load further ahead, as the kernel does, and GLSL has no prefetch. So each
// turn loads one word of every 64 bytes of a later one, each lane from a bank of its own. The two
// warps that share a strip take a step each.
const uint kStepBytes = kDown * WIDTH * 16, kTouchedAhead = 3;
uint64_t first_touch(uint64_t next, uint step) {
  return next + ((kTouchedAhead + step) * kStepBytes + lane() * (64 - 16) + lane() / 2 * 4);
}

void main() {
  const uvec2 origin = tile_origin();
  const uint steps = k / MK, first = first_depth(k) / MK;
  next_a = packed_a + uint64_t((origin.y + warp_origin().y) / MM * steps * WIDTH + first * kDown * WIDTH + lane()) * 16;
  next_b = packed_b + uint64_t((origin.x + warp_origin().x) / MN * steps * WIDTH + first * kAcross * WIDTH + lane()) * 16;
  FOR(i, kDown) FOR(j, kAcross) sums[i][j] = FragmentC(0);
  FOR(s, AHEAD) fetch(s);

  uint64_t far_a = first_touch(next_a, warp() % 2), far_b = first_touch(next_b, warp() / 2);
  uvec2 touching = uvec2(0);
  uint touched = 0;

  const uint last = part_depth(k) / MK;
  uint step = 0;
  [[dont_unroll]] do {
    touched |= touching.x & touching.y;
    touching = uvec2(Words(far_a).at[0], Words(far_b).at[0]);
    far_a += UNROLL * kStepBytes;
    far_b += UNROLL * kStepBytes;
    FOR(s, UNROLL) {
      fetch(s + AHEAD);
      FOR(i, kDown) FOR(j, kAcross) sums[i][j] = coopMatMulAdd(unpacked_a(from_a[s][i]), unpacked_b(from_b[s][j]), sums[i][j]);
    }
    FOR(s, AHEAD) {
      from_a[s] = from_a[UNROLL + s];
      from_b[s] = from_b[UNROLL + s];
    }
    next_a += UNROLL * kStepBytes;
    next_b += UNROLL * kStepBytes;
  } while ((step += UNROLL) < last);
  if (n == 0) c[0] = uvec4(touched);  // Never, but it keeps those loads.
  store_sums(origin);
}
