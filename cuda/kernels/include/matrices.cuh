// A warp's matrices of the shape MM x MN x MK, on mma.sync, with elements of type IN and sums of
// type SUM as PTX names them. Its twin is shaders/include/matrices.glsl.
//
// Unlike GLSL, PTX says which lane holds what. An operand is made of blocks of 8 lines by 16 bytes,
// a word of each in every lane: word `lane % 4` of line `lane / 4`. A line is a row of a or a
// column of b. The sums lie likewise, with two neighbours of a row to a lane.
#pragma once

#include "lanes.cuh"

#define QUOTE_WORD(word) #word
#define QUOTE(word) QUOTE_WORD(word)
#define MMA                                                                           \
  "mma.sync.aligned.m16n8k" QUOTE(MK) ".row.col." QUOTE(SUM) "." QUOTE(IN) "." QUOTE( \
      IN) "." QUOTE(SUM)

constexpr unsigned kDepth = MK * IN_BYTES / 16;  // blocks along k
constexpr unsigned kSlices = MN / 8;             // instructions side by side

#if SUM_IS_F32
using SumWord = float;
#define SUM_WORD "+f"
#else
using SumWord = unsigned;
#define SUM_WORD "+r"
#endif

struct alignas(8 * kDepth) FragmentA {
  unsigned words[kDepth][2];
};
struct alignas(4 * kSlices * kDepth) FragmentB {
  unsigned words[kSlices][kDepth];
};
struct FragmentC {
  SumWord words[kSlices][SUM_BYTES];
};

__device__ inline void multiply_add(const FragmentA& a, const FragmentB& b, FragmentC& c) {
#pragma unroll
  for (unsigned slice = 0; slice < kSlices; ++slice) {
    const auto& x = a.words;
    const auto& y = b.words[slice];
    auto& z = c.words[slice];
#if MK * IN_BYTES == 32 && SUM_BYTES == 4
    asm(MMA "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : SUM_WORD(z[0]), SUM_WORD(z[1]), SUM_WORD(z[2]), SUM_WORD(z[3])
        : "r"(x[0][0]), "r"(x[0][1]), "r"(x[1][0]), "r"(x[1][1]), "r"(y[0]), "r"(y[1]));
#elif MK * IN_BYTES == 32
    asm(MMA "{%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
        : SUM_WORD(z[0]), SUM_WORD(z[1])
        : "r"(x[0][0]), "r"(x[0][1]), "r"(x[1][0]), "r"(x[1][1]), "r"(y[0]), "r"(y[1]));
#elif SUM_BYTES == 4
    asm(MMA "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : SUM_WORD(z[0]), SUM_WORD(z[1]), SUM_WORD(z[2]), SUM_WORD(z[3])
        : "r"(x[0][0]), "r"(x[0][1]), "r"(y[0]));
#else
    asm(MMA "{%0, %1}, {%2, %3}, {%4}, {%0, %1};"
        : SUM_WORD(z[0]), SUM_WORD(z[1])
        : "r"(x[0][0]), "r"(x[0][1]), "r"(y[0]));
#endif
  }
}

// These two load from a matrix whose lines are `stride` words apart.
__device__ inline FragmentA load_a(const unsigned* rows, unsigned stride) {
  FragmentA a;
#pragma unroll
  for (unsigned i = 0; i < 2 * kDepth; ++i)
    a.words[i / 2][i % 2] = rows[(i % 2 * 8 + lane() / 4) * stride + i / 2 * 4 + lane() % 4];
  return a;
}

__device__ inline FragmentB load_b(const unsigned* columns, unsigned stride) {
  FragmentB b;
#pragma unroll
  for (unsigned i = 0; i < kSlices * kDepth; ++i) {
    b.words[i / kDepth][i % kDepth] =
        columns[(i / kDepth * 8 + lane() / 4) * stride + i % kDepth * 4 + lane() % 4];
  }
  return b;
}

// What coopMatLoad does from shared memory. Each lane names one line of one of four 8x8 blocks.
template <class Fragment, bool transposed>
__device__ Fragment load_blocks(const uint4* line) {
  Fragment fragment;
  auto& w = fragment.words;
  const unsigned address = __cvta_generic_to_shared(line);
#define LOAD_BLOCKS(how)                                                                 \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(w[0][0]), "=r"(w[0][1]), "=r"(w[1][0]), "=r"(w[1][1])              \
               : "r"(address)                                                            \
               : "memory")
  if (transposed) LOAD_BLOCKS(".trans");
  if (!transposed) LOAD_BLOCKS("");
  return fragment;
}

// To a matrix whose rows are `stride` elements apart.
__device__ inline void store_c(const FragmentC& c, void* rows, unsigned stride) {
  struct alignas(2 * SUM_BYTES) Pair {
    SumWord words[SUM_BYTES / 2];
  };
#pragma unroll
  for (unsigned i = 0; i < 2 * kSlices; ++i) {
    Pair pair;
#pragma unroll
    for (unsigned w = 0; w < SUM_BYTES / 2; ++w)
      pair.words[w] = c.words[i / 2][i % 2 * SUM_BYTES / 2 + w];
    static_cast<Pair*>(rows)[(i % 2 * 8 + lane() / 4) * (stride / 2) + i / 2 * 4 + lane() % 4] =
        pair;
  }
}
