#version 450
// Rewrites a and b for gemm_packed.comp. A strip is the rows of a, or the columns of b, that one warp
// multiplies. For each of its steps along k come its fragments, each as the lanes hold it.
#include "matrices.glsl"
#include "gemm_tiles.glsl"
#include "gemm_packing.glsl"

layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) writeonly buffer PackedA { uvec4 packed_a[]; };
layout(binding = 3) writeonly buffer PackedB { uvec4 packed_b[]; };
layout(push_constant) uniform Args { uint n, k, strips_a; };

const uint kFragments = TILE_M / WARPS_M / MM;  // in a step of either strip
const uint kWarps = 8;

// From global memory a fragment is loaded an element at a time. So each lane loads 16 bytes of it,
// and the warp passes it through shared memory.
const uint kPitch = 3;
shared uvec4 passing[kWarps * 16 * kPitch];

void pass(uvec4 chunk) {
  syncwarp_shared();
  passing[(warp() * 16 + lane() / 2) * kPitch + lane() % 2] = chunk;
  syncwarp_shared();
}

// A warp packs one step of one strip. The first `strips_a` rows of the grid take a.
void main() {
  const uint steps = k / MK;
  const uint index = gl_WorkGroupID.x * kWarps + warp();
  const uint own = min(index, steps - 1);
  uvec4 chunks[kFragments];
  if (gl_WorkGroupID.y < strips_a) {
    const uint strip = gl_WorkGroupID.y, step = own;
    FOR(i, kFragments) chunks[i] = a[((strip * kFragments + i) * MM + lane() / 2) * (k / 8) + step * 2 + lane() % 2];
    FOR(i, kFragments) {
      FragmentA fragment;
      pass(chunks[i]);
      coopMatLoad(fragment, passing, warp() * 16 * kPitch, kPitch, kByRows);
      if (index < steps) packed_a[((strip * steps + step) * kFragments + i) * WIDTH + lane()] = packed(fragment);
    }
  } else {
    // Neighbouring warps take neighbouring strips, and so read along b's rows.
    const uint at = (gl_WorkGroupID.y - strips_a) * steps + own, strips = gl_NumWorkGroups.y - strips_a;
    const uint strip = at % strips, step = at / strips;
    FOR(j, kFragments) chunks[j] = b[(step * MK + lane() / 2) * (n / 8) + (strip * kFragments + j) * 2 + lane() % 2];
    FOR(j, kFragments) {
      FragmentB fragment;
      pass(chunks[j]);
      coopMatLoad(fragment, passing, warp() * 16 * kPitch, kPitch, kByRows);
      if (index < steps) packed_b[((strip * steps + step) * kFragments + j) * WIDTH + lane()] = packed(fragment);
    }
  }
}
