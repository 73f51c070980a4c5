// c = a * b as Hopper is meant to form it. One thread tells the bulk copy engine which slabs to
// bring into a ring of STAGES, and groups of four warps multiply them where they lie, with wgmma.
// No other thread computes an address or checks a bound. GLSL can say none of this, so there is no
// twin.
//
// A cluster is CLUSTER_M x CLUSTER_N neighbouring tiles, which load what they share once, times
// CLUSTER_K shares of k, which add up their sums through shared memory.
#include "hopper.cuh"
#include "unrolled.cuh"

constexpr unsigned kGroups = TILE_M / 64, kWarps = 4 * kGroups;  // that multiply
constexpr unsigned kNeighbours = CLUSTER_M * CLUSTER_N;

// Boxes of a and b have 64 rows, and those of c the 16 of a warp.
constexpr unsigned kBox = 64 * 128, kBoxesB = TILE_N / 64, kStage = (kGroups + kBoxesB) * kBox;
constexpr unsigned kBoxC = 16 * 128, kBoxesC = TILE_N / 32;

// The ring, then two boxes of c for each warp, then the barriers.
extern __shared__ __align__(1024) uint4 memory[];
__device__ unsigned address_of(unsigned offset) {
  return __cvta_generic_to_shared(memory) + offset;
}
constexpr unsigned kOutgoing = STAGES * kStage, kBarriers = kOutgoing + kWarps * 2 * kBoxC;

// A place in the ring. Its stage is `filled` by the copies, and `emptied` by all who read it.
struct Place {
  unsigned stage = 0;
  unsigned parity = 0;

  __device__ unsigned slab_a() const { return address_of(stage * kStage); }
  __device__ unsigned slab_b() const { return slab_a() + kGroups * kBox; }
  __device__ Barrier filled() const { return {address_of(kBarriers + 16 * stage)}; }
  __device__ Barrier emptied() const { return {filled().address + 8}; }
  __device__ Place next() const {
    return stage + 1 == STAGES ? Place{0, parity ^ 1} : Place{stage + 1, parity};
  }
};

__device__ unsigned neighbour() { return blockIdx.x % kNeighbours; }
__device__ unsigned share() { return blockIdx.z % CLUSTER_K; }

// The grid has no more blocks than run at once. Each takes tile after tile, so that the slabs of
// the next arrive while the last is stored. They go down bands, as in gemm_tiles.cuh.
struct Tiles {
  unsigned down, across;  // in clusters
  unsigned slabs;         // in a block's share of k

  template <class Work>
  __device__ void for_each(const Work& work) const {
#pragma unroll 1
    for (unsigned i = blockIdx.x / kNeighbours; i < down * across; i += gridDim.x / kNeighbours) {
      const unsigned first = i / (BAND * across) * BAND, rows = min(BAND, down - first);
      const unsigned index = i - first * across;
      work(uint2{(index / rows * CLUSTER_N + neighbour() / CLUSTER_M) * TILE_N,
                 ((first + index % rows) * CLUSTER_M + neighbour() % CLUSTER_M) * TILE_M});
    }
  }
};

__device__ void fetch(const TensorMap& a, const TensorMap& b, uint2 origin, unsigned depth,
                      Place place) {
  const unsigned short neighbours = ((1 << kNeighbours) - 1) << share() * kNeighbours;
  place.filled().arrive_expecting(kStage);
  FOR(turn, kBoxesB / CLUSTER_M) {
    const unsigned j = turn * CLUSTER_M + neighbour() % CLUSTER_M, column = origin.x + 64 * j;
    load_box<(CLUSTER_M > 1)>(place.slab_b() + j * kBox, b,
                              B_BY_COLUMNS == 1 ? uint2{depth, column} : uint2{column, depth},
                              place.filled(), neighbours);
  }
  FOR(turn, kGroups / CLUSTER_N) {
    const unsigned i = turn * CLUSTER_N + neighbour() / CLUSTER_M;
    load_box<(CLUSTER_N > 1)>(place.slab_a() + i * kBox, a, {depth, origin.y + 64 * i},
                              place.filled(), neighbours);
  }
}

// Each block that fills a stage hears from each warp that reads it.
__device__ void release(Place place) {
  if (lane() < kNeighbours) place.emptied().arrive_in(share() * kNeighbours + lane());
}

__device__ void multiply(unsigned slabs, Place& place, GroupSums& sums) {
  constexpr unsigned kStepB = B_BY_COLUMNS == 1 ? 32 : MK * 128;
  const unsigned group =
      __shfl_sync(kAllLanes, warp() / 4, 0);  // shown to be the same in all lanes
  Place last;
#pragma unroll 1
  for (unsigned slab = 0; slab < slabs; ++slab) {
    place.filled().wait(place.parity);
    begin_products();
    FOR(step, TILE_K / MK) {
      start_product(describe(place.slab_a() + group * kBox, kBox) + step * 32 / 16,
                    describe(place.slab_b(), kBox) + step * kStepB / 16, sums);
    }
    end_products();
    wait_for_products<1>(sums);
    if (slab > 0) release(last);
    last = place;
    place = place.next();
  }
  wait_for_products<0>(sums);
  release(last);
}

// The block of the cluster that adds up and stores this warp's box `j`.
__device__ unsigned owner(unsigned j) { return (warp() + j) % CLUSTER_K; }

// Each block sends its sums to their owner's ring, which is idle by now. That adds them in order.
__device__ void add_shares(GroupSums& sums) {
  const auto slot = [](unsigned j, unsigned from, unsigned quad) {
    return (((warp() / CLUSTER_K * kBoxesC + j) * CLUSTER_K + from) * 4 + quad) * kWidth + lane();
  };
  sync_cluster();
  FOR(j, kBoxesC)
    FOR(quad, 4) {
      SumWord* const z = sums + 16 * j + 4 * quad;
      const unsigned target =
          in_block(owner(j) * kNeighbours + neighbour(), address_of(16 * slot(j, share(), quad)));
      asm volatile("st.shared::cluster.v4." QUOTE(SUM) " [%4], {%0, %1, %2, %3};"
                   : SUMS_4(0)
                   : "r"(target)
                   : "memory");
    }
  sync_cluster();
  FOR(j, kBoxesC) {
    if (owner(j) != share()) continue;
    FOR(quad, 4)
      FOR(from, CLUSTER_K) {
        const uint4 bits = memory[slot(j, from, quad)];
        FOR(e, 4) {
          SumWord& sum = sums[16 * j + 4 * quad + e];
          const SumWord word = reinterpret_cast<const SumWord*>(&bits)[e];
          sum = from == 0 ? word : sum + word;
        }
      }
  }
}

// A warp fills one of its two boxes while the other is on its way out.
__device__ void store(const TensorMap& c, uint2 origin, const GroupSums& sums, unsigned& stored) {
  struct alignas(8) Pair {
    SumWord first, second;
  };
  FOR(j, kBoxesC) {
    if (owner(j) != share()) continue;
    const unsigned box = kOutgoing + (2 * warp() + stored++ % 2) * kBoxC;
    if (lane() == 0) wait_for_stores<1>();
    __syncwarp();
    FOR(pair, 8) {
      const unsigned row = pair % 2 * 8 + lane() / 4, chunk = pair / 2 * 2 + lane() % 4 / 2;
      reinterpret_cast<Pair*>(&memory[box / 16 + row * 8 + (chunk ^ row % 8)])[lane() % 2] = {
          sums[16 * j + 2 * pair], sums[16 * j + 2 * pair + 1]};
    }
    show_to_copy_engine();
    __syncwarp();
    if (lane() == 0) store_box(c, {origin.x + 32 * j, origin.y + 16 * warp()}, address_of(box));
  }
}

__global__ void __launch_bounds__((kWarps + 1) * kWidth, 1)
    __cluster_dims__(kNeighbours, 1, CLUSTER_K)
        gemm(const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b,
             const __grid_constant__ TensorMap c, unsigned n, unsigned k, unsigned m) {
  const Tiles tiles{(m - 1) / (CLUSTER_M * TILE_M) + 1, (n - 1) / (CLUSTER_N * TILE_N) + 1,
                    (k - 1) / (gridDim.z * TILE_K) + 1};
  if (warp() == kWarps && lane() == 0) {  // CUDA 12.4 loses the address of a map that a lane picks.
    prefetch(a);
    prefetch(b);
    prefetch(c);
  }
  if (thread_index() < STAGES) {
    Place{thread_index()}.filled().start(1);
    Place{thread_index()}.emptied().start(kWarps * kNeighbours);
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    show_to_copy_engine();
  }
  if (kNeighbours > 1) sync_cluster();
  if (kNeighbours == 1) __syncthreads();

  Place place;
  if (warp() == kWarps) {
    if (lane() == 0) {
      tiles.for_each([&](uint2 origin) {
        for (unsigned slab = 0; slab < tiles.slabs; ++slab, place = place.next()) {
          place.emptied().wait(place.parity ^ 1);  // At first, that phase counts as over.
          fetch(a, b, origin, (blockIdx.z * tiles.slabs + slab) * TILE_K, place);
        }
      });
    }
    __syncwarp();
    FOR(turn, CLUSTER_K > 1 ? 2 : 0) sync_cluster();  // those of add_shares
  } else {
    const unsigned first_row = blockIdx.z / CLUSTER_K * tiles.down * CLUSTER_M * TILE_M;
    unsigned stored = 0;
    tiles.for_each([&](uint2 origin) {
      GroupSums sums = {};
      multiply(tiles.slabs, place, sums);
      if (CLUSTER_K > 1) add_shares(sums);  // Such a block has only one tile.
      store(c, {origin.x, first_row + origin.y}, sums, stored);
    });
    if (lane() == 0) wait_for_stores<0>();
    __syncwarp();
  }
  // A block must outlive its neighbours' calls on its barriers.
  if (kNeighbours > 1 && CLUSTER_K == 1) sync_cluster();
}
