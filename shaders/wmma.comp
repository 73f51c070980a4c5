#version 450
// Each warp forms d = a * b + c for one set of 16x16 matrices, on the tensor cores.
#include "matrices.glsl"

layout(binding = 0) readonly buffer A { IN a[]; };
layout(binding = 1) readonly buffer B { IN b[]; };
layout(binding = 2) readonly buffer C { SUM c[]; };
layout(binding = 3) writeonly buffer D { SUM d[]; };

void main() {
  const uint first = gl_WorkGroupID.x * 256;
  coopmat<IN, gl_ScopeSubgroup, MM, MK, gl_MatrixUseA> from_a;
  coopmat<IN, gl_ScopeSubgroup, MK, MN, gl_MatrixUseB> from_b;
  coopmat<SUM, gl_ScopeSubgroup, MM, MN, gl_MatrixUseAccumulator> sums;

  // Vulkan promises no shape. MM x MN x MK is one from the device's list, and may be smaller.
  for (uint row = 0; row < 16; row += MM) {
    for (uint column = 0; column < 16; column += MN) {
      coopMatLoad(sums, c, first + row * 16 + column, 16, kByRows);
      for (uint depth = 0; depth < 16; depth += MK) {
        coopMatLoad(from_a, a, first + row * 16 + depth, 16, kByRows);
        coopMatLoad(from_b, b, first + depth * 16 + column, 16, kByRows);
        sums = coopMatMulAdd(from_a, from_b, sums);
      }
      coopMatStore(sums, d, first + row * 16 + column, 16, kByRows);
    }
  }
}
