// Cooperative matrices of the shape MM x MN x MK, which the host takes from the device's list, with
// elements of type IN and sums of type SUM. Its twin is cuda/kernels/include/matrices.cuh.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#if IS_BF16
#extension GL_EXT_bfloat16 : require
#endif
#pragma use_vulkan_memory_model
#include "lanes.glsl"
#include "syncwarp_shared.glsl"

#define FragmentA coopmat<IN, gl_ScopeSubgroup, MM, MK, gl_MatrixUseA>
#define FragmentB coopmat<IN, gl_ScopeSubgroup, MK, MN, gl_MatrixUseB>
#define FragmentC coopmat<SUM, gl_ScopeSubgroup, MM, MN, gl_MatrixUseAccumulator>
#define kByRows gl_CooperativeMatrixLayoutRowMajor
#define kByColumns gl_CooperativeMatrixLayoutColumnMajor
