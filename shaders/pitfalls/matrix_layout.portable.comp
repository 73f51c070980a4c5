#version 450
// c = a * b, with each row of c scaled by its own factor. a is 64x16 and b 16x16, both of f16.
// M x N x K is a shape from the device's list.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#pragma use_vulkan_memory_model
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) readonly buffer Scales { float scales[]; };
layout(binding = 3) writeonly buffer C { float c[]; };
#define Sums coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>

void main() {
  for (uint row = gl_SubgroupID * M; row < 64; row += gl_NumSubgroups * M) {
    for (uint column = 0; column < 16; column += N) {
      coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> from_a;
      coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB> from_b;
      Sums sums = Sums(0);
      for (uint depth = 0; depth < 16; depth += K) {
        coopMatLoad(from_a, a, row * 16 + depth, 16, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(from_b, b, column * 16 + depth, 16, gl_CooperativeMatrixLayoutColumnMajor);
        sums = coopMatMulAdd(from_a, from_b, sums);
      }
      Sums factors;  // With a stride of 0, every column is the same.
      coopMatLoad(factors, scales, row, 0, gl_CooperativeMatrixLayoutColumnMajor);
      sums *= factors;
      coopMatStore(sums, c, row * 16 + column, 16, gl_CooperativeMatrixLayoutRowMajor);
    }
  }
}
