namespace pick {

constexpr unsigned kNone = ~0u;

template <class T>
struct Best {
  T value;
  unsigned index;
};

// The lower index wins a tie, so the order of the comparisons does not matter.
template <class T>
__device__ Best<T> better(Best<T> a, Best<T> b) {
  if (a.index == kNone || b.index == kNone) return a.index == kNone ? b : a;
  return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
}

// Without `labels`, an element's index is its position.
template <class T, unsigned kBlock>
__global__ void argmax(const T* x, const unsigned* labels, T* values, unsigned* indices,
                       unsigned n) {
  __shared__ Best<T> partial[kBlock / 32];
  Best<T> best{T{}, kNone};
  for (unsigned i = blockIdx.x * kBlock + threadIdx.x; i < n; i += gridDim.x * kBlock) {
    best = better(best, {x[i], labels != nullptr ? labels[i] : i});
  }
  for (int mask = 16; mask > 0; mask /= 2) {
    best = better(best,
                  {__shfl_xor_sync(~0u, best.value, mask), __shfl_xor_sync(~0u, best.index, mask)});
  }
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = best;
  __syncthreads();

  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < kBlock / 32; ++warp) best = better(best, partial[warp]);
  values[blockIdx.x] = best.value;
  indices[blockIdx.x] = best.index;
}

}  // namespace pick
