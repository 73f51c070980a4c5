// What Hopper adds: barriers that count bytes, the bulk copy engine, clusters of blocks that reach
// each other's shared memory, and wgmma. GLSL has none of them. Addresses are of shared memory.
#pragma once

#include "matrices.cuh"

// A CUtensorMap, which the host fills in. Its boxes have rows of 128 bytes, whose chunks of 16 are
// swizzled: chunk c of row r lies at c ^ r % 8. Elements outside the matrix read as zero.
struct alignas(64) TensorMap {
  unsigned char opaque[128];
};

__device__ inline void prefetch(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// The same place in another block of the cluster.
__device__ inline unsigned in_block(unsigned rank, unsigned address) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  return address;
}

// A phase ends when all have arrived, and all the bytes that they expect have been copied.
struct Barrier {
  unsigned address;

  __device__ void start(unsigned arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals)
                 : "memory");
  }

  __device__ void arrive_expecting(unsigned bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                 : "memory");
  }

  __device__ void arrive_in(unsigned rank) const {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(in_block(rank, address))
                 : "memory");
  }

  __device__ bool has_ended(unsigned parity) const {
    unsigned ended;
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, "
        "p; }"
        : "=r"(ended)
        : "r"(address), "r"(parity)
        : "memory");
    return ended != 0;
  }

  // A phase that lasts for seconds will never end, and then the launch fails instead of hanging.
  __device__ void wait(unsigned parity) const {
    constexpr long long kMostCycles = 1LL << 33;
    if (has_ended(parity)) return;
    const long long began = clock64();
    while (!has_ended(parity)) {
      if (clock64() - began > kMostCycles) __trap();
    }
  }
};

// Starts a box on its way to this block, or to the same place in each of `blocks`, a mask of ranks.
template <bool to_several>
__device__ void load_box(unsigned target, const TensorMap& map, uint2 at, Barrier arrived,
                         unsigned short blocks) {
#define LOAD_BOX(how, mask)                                                                      \
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes" how \
               " [%0], [%1, {%2, %3}], [%4]" mask ";" ::"r"(target),                             \
               "l"(&map), "r"(at.x), "r"(at.y), "r"(arrived.address), "h"(blocks)                \
               : "memory")
  if (to_several) LOAD_BOX(".multicast::cluster", ", %5");
  if (!to_several) LOAD_BOX("", "");
}

// Starts a box on its way out. Its writers must have called `show_to_copy_engine`.
__device__ inline void store_box(const TensorMap& map, uint2 at, unsigned source) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(at.x), "r"(at.y), "r"(source)
      : "memory");
}

__device__ inline void show_to_copy_engine() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Until all but this thread's last `pending` boxes have left shared memory.
template <int pending>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory");
}

// How wgmma finds an operand in swizzled boxes that lie `box_bytes` apart.
__device__ inline unsigned long long describe(unsigned address, unsigned box_bytes) {
  constexpr unsigned long long kEightRows = 1024, kSwizzled = 1;
  return (address & 0x3ffff) >> 4 | box_bytes >> 4 << 16 | kEightRows >> 4 << 32 | kSwizzled << 62;
}

// Four warps' 64 x TILE_N sums. A warp has 16 rows, and each 8 columns lie as they do for mma.sync.
using GroupSums = SumWord[TILE_N / 2];

#define SUMS_4(i) SUM_WORD(z[i]), SUM_WORD(z[i + 1]), SUM_WORD(z[i + 2]), SUM_WORD(z[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 16)
#define NAMES_32                                                                             \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19" \
  ", %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_64                                                                               \
  NAMES_32                                                                                     \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49" \
  ", %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_128                                                                              \
  NAMES_64                                                                                     \
  ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81" \
  ", %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99" \
  ", %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114" \
  ", %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#if TILE_N == 64
#define SUMS SUMS_32(0)
#define OPERANDS "{" NAMES_32 "}, %32, %33, 1"
#elif TILE_N == 128
#define SUMS SUMS_32(0), SUMS_32(32)
#define OPERANDS "{" NAMES_64 "}, %64, %65, 1"
#else
#define SUMS SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96)
#define OPERANDS "{" NAMES_128 "}, %128, %129, 1"
#endif
#if SUM_IS_F32
#define SIGNS_AND_LAYOUTS ", 1, 1, 0, 1"  // b lies by rows
#else
#define SIGNS_AND_LAYOUTS ""
#endif

// Starts z += a * b, 32 bytes deep. It runs on while the warps do other things.
__device__ inline void start_product(unsigned long long a, unsigned long long b, GroupSums& z) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n" QUOTE(TILE_N) "k" QUOTE(MK) "." QUOTE(
                   SUM) "." QUOTE(IN) "." QUOTE(IN) " " OPERANDS SIGNS_AND_LAYOUTS ";"
               : SUMS
               : "l"(a), "l"(b));
}

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ inline void end_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Until all but the last `pending` batches have ended. Naming the sums keeps their readers after
// it.
template <int pending>
__device__ void wait_for_products(GroupSums& z) {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory");
  if (pending == 0) asm volatile("" : SUMS::"memory");
}
