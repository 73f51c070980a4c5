// c = a * b on the matrix units, with no more than VK_KHR_cooperative_matrix has. The block stages
// slabs of a and b in shared memory, and each warp multiplies fragments of them into its part of
// the tile.
#include "gemm_slabs.cuh"

// One more chunk a line keeps a fragment's lines in different banks.
__shared__ uint4 slab_a[kLinesA][kLineA + 1];
__shared__ uint4 slab_b[kLinesB][kLineB + 1];

// The next slab waits in registers, so that its loads run beside the products.
struct Next {
  uint4 a[kCopiesA];
  uint4 b[kCopiesB];
};

__device__ void fetch(const Operands& in, uint2 origin, unsigned slab, Next& next) {
  const unsigned depth = slab_depth(in.k, slab);
  for_each_chunk<kLinesA, kLineA>([&](unsigned i, unsigned line, unsigned chunk) {
    next.a[i] = __ldg(in.chunk_of_a(origin, depth, line, chunk));
  });
  for_each_chunk<kLinesB, kLineB>([&](unsigned i, unsigned line, unsigned chunk) {
    next.b[i] = __ldg(in.chunk_of_b(origin, depth, line, chunk));
  });
}

__device__ void stage(const Next& next) {
  for_each_chunk<kLinesA, kLineA>(
      [&](unsigned i, unsigned line, unsigned chunk) { slab_a[line][chunk] = next.a[i]; });
  for_each_chunk<kLinesB, kLineB>(
      [&](unsigned i, unsigned line, unsigned chunk) { slab_b[line][chunk] = next.b[i]; });
}

__global__ void __launch_bounds__(kBlock)
    gemm(const uint4* a, const uint4* b, SumWord* c, unsigned n, unsigned k) {
  const Operands in{a, b, n, k};
  const auto in_a = [](unsigned line, unsigned chunk) { return &slab_a[line][chunk]; };
  const auto in_b = [](unsigned line, unsigned chunk) { return &slab_b[line][chunk]; };
  const uint2 origin = tile_origin();
  Sums sums = {};
  Next next;
  fetch(in, origin, 0, next);
  stage(next);
  fetch(in, origin, 1, next);

#pragma unroll 1
  for (unsigned slab = 0; slab < part_depth(k) / TILE_K; ++slab) {
    __syncthreads();
    FOR(step, TILE_K / MK) {
      FragmentA from_a[kDown];
      FragmentB from_b[kAcross];
      FOR(j, kAcross) from_b[j] = load_b(in_b, step, j);
      FOR(i, kDown) from_a[i] = load_a(in_a, step, i);

      // The slab has been read, so the next can replace it while the last products run.
      if (step == TILE_K / MK - 1) {
        __syncthreads();
        stage(next);
        fetch(in, origin, slab + 2, next);
      }
      FOR(i, kDown)
        FOR(j, kAcross) multiply_add(from_a[i], from_b[j], sums[i][j]);
    }
  }
  store_sums(sums, c, n, origin);
}
