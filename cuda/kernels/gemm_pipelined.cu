// c = a * b as in gemm_staged.cu, but the slabs go straight to shared memory, by cp.async, and
// STAGES of them are on their way at once. GLSL cannot ask for that; its twin leaves the staging to
// the driver.
#include "gemm_slabs.cuh"

constexpr unsigned kSlabA = kLinesA * kLineA, kStage = kSlabA + kLinesB * kLineB;
constexpr unsigned kSteps = TILE_K / MK;
extern __shared__ __align__(128) uint4 stages[];

// The XOR keeps a fragment's lines in different banks.
template <unsigned length>
struct Slab {
  uint4* first;

  __device__ uint4* operator()(unsigned line, unsigned chunk) const {
    return first + line * length + (chunk ^ line % 8);
  }
};

__device__ Slab<kLineA> slab_a(unsigned stage) { return {stages + stage * kStage}; }
__device__ Slab<kLineB> slab_b(unsigned stage) { return {stages + stage * kStage + kSlabA}; }

__device__ void copy_async(uint4* target, const uint4* source) {
  const unsigned address = __cvta_generic_to_shared(target);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(source) : "memory");
}

// Starts one of `parts` parts of a slab's copies, so that they can be spread among the products.
__device__ void fetch(const Operands& in, uint2 origin, unsigned slab, unsigned stage,
                      unsigned part, unsigned parts) {
  const unsigned depth = slab_depth(in.k, slab);
  for_each_chunk<kLinesA, kLineA>([&](unsigned i, unsigned line, unsigned chunk) {
    if (i % parts == part)
      copy_async(slab_a(stage)(line, chunk), in.chunk_of_a(origin, depth, line, chunk));
  });
  for_each_chunk<kLinesB, kLineB>([&](unsigned i, unsigned line, unsigned chunk) {
    if (i % parts == part)
      copy_async(slab_b(stage)(line, chunk), in.chunk_of_b(origin, depth, line, chunk));
  });
  if (part == parts - 1) asm volatile("cp.async.commit_group;");
}

__device__ void wait_for_oldest() {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  __syncthreads();
}

__global__ void __launch_bounds__(kBlock)
    gemm(const uint4* a, const uint4* b, SumWord* c, unsigned n, unsigned k) {
  const Operands in{a, b, n, k};
  const uint2 origin = tile_origin();
  Sums sums = {};
  FOR(slab, STAGES - 1) fetch(in, origin, slab, slab, 0, 1);
  wait_for_oldest();

  // Each step loads the fragments of the next.
  FragmentA from_a[2][kDown];
  FragmentB from_b[2][kAcross];
  const auto load = [&](unsigned stage, unsigned step) {
    FOR(j, kAcross) from_b[step % 2][j] = load_b(slab_b(stage), step, j);
    FOR(i, kDown) from_a[step % 2][i] = load_a(slab_a(stage), step, i);
  };
  load(0, 0);

  unsigned stage = 0;
  unsigned free_stage = STAGES - 1;
#pragma unroll 1
  for (unsigned slab = 0; slab < part_depth(k) / TILE_K; ++slab) {
    FOR(step, kSteps) {
      if (step == kSteps - 1) {
        wait_for_oldest();
        free_stage = stage;
        stage = stage + 1 == STAGES ? 0 : stage + 1;
      }
      load(stage, (step + 1) % kSteps);
      if (step < kSteps - 1) fetch(in, origin, slab + STAGES - 1, free_stage, step, kSteps - 1);
      FOR(i, kDown)
        FOR(j, kAcross) multiply_add(from_a[step % 2][i], from_b[step % 2][j], sums[i][j]);
    }
  }
  asm volatile("cp.async.wait_all;");
  store_sums(sums, c, n, origin);
}
