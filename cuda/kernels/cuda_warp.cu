// The real intrinsics, for cuda_warp.glsl to be held to. Each block is one warp.
#include "lanes.cuh"
#include "typed.cuh"

// Block (x, y) tries the offset x - 64 at the width 2^y, or with no width in the last row.
__global__ void shuffles(const uint2* x, uint2* y) {
  const T v = from_words(x[lane()]);
  const int offset = int(blockIdx.x) - 64;
  const unsigned width = min(1u << blockIdx.y, kWidth);
  uint2* out = y + ((blockIdx.y * gridDim.x + blockIdx.x) * kWidth + lane()) * 4;
  if (blockIdx.y + 1 < gridDim.y) {
    out[0] = words_of(__shfl_sync(kAllLanes, v, offset + 3 * lane(), width));
    out[1] = words_of(__shfl_up_sync(kAllLanes, v, offset, width));
    out[2] = words_of(__shfl_down_sync(kAllLanes, v, offset, width));
    out[3] = words_of(__shfl_xor_sync(kAllLanes, v, offset, width));
  } else {
    out[0] = words_of(__shfl_sync(kAllLanes, v, offset + 3 * lane()));
    out[1] = words_of(__shfl_up_sync(kAllLanes, v, offset));
    out[2] = words_of(__shfl_down_sync(kAllLanes, v, offset));
    out[3] = words_of(__shfl_xor_sync(kAllLanes, v, offset));
  }
}

// Masks take two entries, for the four words that they have in GLSL.
__device__ void put_mask(uint2*& out, unsigned mask) {
  *out++ = {mask, 0};
  *out++ = {0, 0};
}

#define SPECIAL_REGISTER(name)                     \
  [] {                                             \
    unsigned value;                                \
    asm("mov.u32 %0, %%" #name ";" : "=r"(value)); \
    return value;                                  \
  }()

template <class Combine>
__device__ T butterfly(T a, Combine combine) {
  for (unsigned offset = kWidth / 2; offset > 0; offset /= 2)
    a = combine(a, __shfl_xor_sync(kAllLanes, a, offset));
  return a;
}

#if __CUDA_ARCH__ >= 800 && !IS_WIDE && !IS_FLOAT
#define REDUCE(intrinsic, V, combined) T(intrinsic(kAllLanes, V(v)))
#else
#define REDUCE(intrinsic, V, combined) butterfly(v, [](T a, T b) { return combined; })
#endif

// Which NaN comes of two is left open.
__device__ uint2 words_with_one_nan(T v) {
  if (v == v) return words_of(v);
  return IS_WIDE ? make_uint2(~0u, ~0u >> 1) : make_uint2(~0u >> 1, 0);
}

__global__ void votes(const uint2* x, uint2* y) {
  const T v = from_words(x[global_index()]);
  const bool vote = (words_of(v).x & 1) != 0;
  uint2* out = y + global_index() * RESULTS;
  const unsigned mask = __ballot_sync(kAllLanes, vote);
  int all_equal;
  put_mask(out, __activemask());
  put_mask(out, mask);
  put_mask(out, __match_any_sync(kAllLanes, v));
  put_mask(out, __match_all_sync(kAllLanes, v, &all_equal));
  put_mask(out, SPECIAL_REGISTER(lanemask_eq));
  put_mask(out, SPECIAL_REGISTER(lanemask_lt));
  put_mask(out, SPECIAL_REGISTER(lanemask_le));
  put_mask(out, SPECIAL_REGISTER(lanemask_gt));
  put_mask(out, SPECIAL_REGISTER(lanemask_ge));
  *out++ = make_uint2(__all_sync(kAllLanes, vote) != 0, __any_sync(kAllLanes, vote) != 0);
  *out++ = make_uint2(__uni_sync(kAllLanes, vote) != 0, all_equal != 0);
  *out++ = make_uint2(__popc(mask), __ffs(mask));
  *out++ = make_uint2(__popc(~mask), __ffs(~mask));
  *out++ = make_uint2(SPECIAL_REGISTER(laneid), 0);
  *out++ = words_with_one_nan(REDUCE(__reduce_min_sync, T, min(a, b)));
  *out++ = words_with_one_nan(REDUCE(__reduce_max_sync, T, max(a, b)));
}

__global__ void sums(const uint2* x, uint2* y) {
  const T v = from_words(x[global_index()]);
  uint2* out = y + global_index() * RESULTS;
  T sum = v;
  for (unsigned offset = 1; offset < kWidth; offset *= 2) {
    const T below = __shfl_up_sync(kAllLanes, sum, offset);
    if (lane() >= offset) sum += below;
  }
  const T before = __shfl_up_sync(kAllLanes, sum, 1);
  *out++ = words_of(sum);
  *out++ = words_of(lane() == 0 ? T(0) : before);
  *out++ = words_of(REDUCE(__reduce_add_sync, T, a + b));
  *out++ = words_of(REDUCE(__reduce_min_sync, T, min(a, b)));
  *out++ = words_of(REDUCE(__reduce_max_sync, T, max(a, b)));
#if !IS_FLOAT
  *out++ = words_of(REDUCE(__reduce_and_sync, unsigned, a& b));
  *out++ = words_of(REDUCE(__reduce_or_sync, unsigned, a | b));
  *out++ = words_of(REDUCE(__reduce_xor_sync, unsigned, a ^ b));
#endif
}
