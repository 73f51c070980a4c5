// cuda_warp.glsl: CUDA's warp intrinsics for GLSL compute shaders, with CUDA's exact results.
// From lanewise. It depends on no other file: copy it, and include it before any declaration.
//
// Names        are CUDA's without the underscores and `_sync`: shfl_down, ballot, match_any.
// Types        uint, int and float. Define CUDA_WARP_64_BIT first to add uint64_t, int64_t and
//              double; those need shaderInt64, shaderFloat64 and shaderSubgroupExtendedTypes.
// Widths       Subgroups of 4 to 128 lanes. A `width` must be a power of two, and one above the
//              subgroup's size is clamped to it. A mask is a uvec4, with lanes 0 to 31 in `.x`.
// Control flow GLSL has no `mask` argument, and lanes need meet again after a branch only if the
//              whole workgroup reached it. So every function is CUDA's with a full mask: call it
//              where all lanes of a full subgroup are active, outside branches that depend on the
//              lane and before any lane returns. The pipeline should require full subgroups.
//              Votes, ballot, activemask and the matches also work among fewer lanes, and then
//              cover those that are active.
//              No function branches on the lane, so one subgroup may call any by itself.
// Floats       Sums have CUDA's order. They have its bits only if the driver rounds to nearest and
//              keeps denormals, and Vulkan promises neither unless the shader asks for the
//              execution modes RoundingModeRTE and DenormPreserve.
// Speed        Define CUDA_WARP_NV_PARTITION first, where the device has
//              VK_NV_shader_subgroup_partitioned, for a match_any in one instruction.
//              Define CUDA_WARP_ARB_VOTES first, where it has VK_EXT_shader_subgroup_ballot, _vote
//              and shaderInt64, for votes and ballots that NVIDIA compiles as it does CUDA's.
#ifndef CUDA_WARP_GLSL
#define CUDA_WARP_GLSL

#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#ifdef CUDA_WARP_64_BIT
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#endif
#ifdef CUDA_WARP_ARB_VOTES
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif
#ifdef CUDA_WARP_NV_PARTITION
#extension GL_NV_shader_subgroup_partitioned : require
#endif

// Lanes and masks

uint laneid() { return gl_SubgroupInvocationID; }
uvec4 lanemask_eq() { return gl_SubgroupEqMask; }
uvec4 lanemask_lt() { return gl_SubgroupLtMask; }
uvec4 lanemask_le() { return gl_SubgroupLeMask; }
uvec4 lanemask_gt() { return gl_SubgroupGtMask; }
uvec4 lanemask_ge() { return gl_SubgroupGeMask; }

// A mask such as ~ballot(p) has bits for lanes that do not exist, and these two leave them out.
uint cuda_warp_low_word(uvec4 mask) { return mask.x & (~0u >> (32u - min(gl_SubgroupSize, 32u))); }

// How many lanes a mask has.
uint popc(uvec4 mask) {
  if (gl_SubgroupSize <= 32u) return uint(bitCount(cuda_warp_low_word(mask)));
  return subgroupBallotBitCount(mask);
}

// The lowest lane of a mask plus one, or 0 if it is empty.
uint ffs(uvec4 mask) {
  if (gl_SubgroupSize <= 32u) return uint(findLSB(cuda_warp_low_word(mask)) + 1);
  return mix(0u, subgroupBallotFindLSB(mask) + 1u, popc(mask) != 0u);
}

// Votes. GLSL's own all() and any() take vectors, and stay as they are.

#ifdef CUDA_WARP_ARB_VOTES
uvec4 ballot(bool predicate) {
  if (gl_SubgroupSize > 64u) return subgroupBallot(predicate);
  return uvec4(unpackUint2x32(ballotARB(predicate)), 0u, 0u);
}
bool all(bool predicate) { return allInvocationsARB(predicate); }
bool any(bool predicate) { return anyInvocationARB(predicate); }
bool uni(bool predicate) { return allInvocationsEqualARB(predicate); }
#else
uvec4 ballot(bool predicate) { return subgroupBallot(predicate); }
bool all(bool predicate) { return subgroupAll(predicate); }
bool any(bool predicate) { return subgroupAny(predicate); }
bool uni(bool predicate) { return subgroupAllEqual(predicate); }
#endif
uvec4 activemask() { return ballot(true); }

// Also orders the subgroup's accesses to shared memory, as __syncwarp does. Unlike __syncwarp, it
// orders those to a buffer only if the buffer is declared `coherent`.
void syncwarp() { subgroupBarrier(); }

// Shuffles. Past a segment's edge a GLSL shuffle is undefined, and CUDA's gives the lane's own
// value. So these work out which lane CUDA would read, and read that. They choose with mix(),
// because ?: with a call in it compiles to a branch.

uint cuda_warp_last(uint width) { return min(width, gl_SubgroupSize) - 1u; }

// The hardware reads only the low five bits of an offset; wider subgroups read more.
uint cuda_warp_offset(uint offset) { return offset & (max(gl_SubgroupSize, 32u) - 1u); }

uint cuda_warp_index(uint source, uint width) {
  return (laneid() & ~cuda_warp_last(width)) | (source & cuda_warp_last(width));
}

uint cuda_warp_up(uint delta, uint width) {
  const uint offset = cuda_warp_offset(delta);
  return mix(laneid(), laneid() - offset, (laneid() & cuda_warp_last(width)) >= offset);
}

uint cuda_warp_down(uint delta, uint width) {
  const uint source = laneid() + cuda_warp_offset(delta);
  return mix(laneid(), source, source <= (laneid() | cuda_warp_last(width)));
}

// An earlier segment may be read, and a later one may not.
uint cuda_warp_xor(uint lane_mask, uint width) {
  const uint source = laneid() ^ cuda_warp_offset(lane_mask);
  return mix(laneid(), source, source <= (laneid() | cuda_warp_last(width)));
}

#define CUDA_WARP_SHUFFLES(T)                                                                     \
  T shfl(T v, uint source, uint width) {                                                          \
    return subgroupShuffle(v, cuda_warp_index(source, width));                                    \
  }                                                                                               \
  T shfl_up(T v, uint delta, uint width) {                                                        \
    return subgroupShuffle(v, cuda_warp_up(delta, width));                                        \
  }                                                                                               \
  T shfl_down(T v, uint delta, uint width) {                                                      \
    return subgroupShuffle(v, cuda_warp_down(delta, width));                                      \
  }                                                                                               \
  T shfl_xor(T v, uint lane_mask, uint width) {                                                   \
    return subgroupShuffle(v, cuda_warp_xor(lane_mask, width));                                   \
  }                                                                                               \
  T shfl(T v, uint source) { return subgroupShuffle(v, source & (gl_SubgroupSize - 1u)); }        \
  T shfl_up(T v, uint delta) { return shfl_up(v, delta, gl_SubgroupSize); }                       \
  T shfl_down(T v, uint delta) { return shfl_down(v, delta, gl_SubgroupSize); }                   \
  T shfl_xor(T v, uint lane_mask) {                                                               \
    const uint offset = cuda_warp_offset(lane_mask);                                              \
    return subgroupShuffleXor(v, mix(0u, offset, offset < gl_SubgroupSize));                     \
  }

// Matches compare bits, as CUDA's do: -0 is not +0, and a NaN matches itself.

#ifdef CUDA_WARP_NV_PARTITION
#define CUDA_WARP_PEERS(Bits) \
  uvec4 cuda_warp_peers(Bits bits) { return subgroupPartitionNV(bits); }
#else
// One round for each distinct value. No lane leaves early, so none needs to reconverge.
#define CUDA_WARP_PEERS(Bits)                                                                     \
  uvec4 cuda_warp_peers(Bits bits) {                                                              \
    uvec4 peers = uvec4(0u);                                                                      \
    for (uvec4 left = activemask(); popc(left) != 0u;) {                                          \
      const bool same = bits == subgroupShuffle(bits, ffs(left) - 1u);                            \
      const uvec4 group = ballot(same);                                                           \
      peers = same ? group : peers;                                                               \
      left &= ~group;                                                                             \
    }                                                                                             \
    return peers;                                                                                 \
  }
#endif

#define CUDA_WARP_MATCHES(T, bits_of)                                                             \
  uvec4 match_any(T v) { return cuda_warp_peers(bits_of(v)); }                                    \
  uvec4 match_all(T v, out bool all_equal) {                                                      \
    const uvec4 lanes = activemask();                                                             \
    all_equal = all(bits_of(v) == subgroupShuffle(bits_of(v), ffs(lanes) - 1u));                  \
    return all_equal ? lanes : uvec4(0u);                                                         \
  }

// Reductions give every lane the result. Floats are added in the order of CUDA's usual butterfly,
// from the widest offset down, which subgroupAdd does not promise.

#define CUDA_WARP_BUTTERFLY(T, name, combined)                                                    \
  T name(T v) {                                                                                   \
    precise T a = v;                                                                              \
    [[unroll]] for (uint step = 0u; step < 7u; ++step) {                                          \
      const uint offset = 64u >> step;                                                            \
      if (offset >= gl_SubgroupSize) continue;                                                    \
      const T b = subgroupShuffleXor(a, offset);                                                  \
      a = combined;                                                                               \
    }                                                                                             \
    return a;                                                                                     \
  }

#define CUDA_WARP_BUTTERFLIES(T)                \
  CUDA_WARP_BUTTERFLY(T, reduce_add, a + b)     \
  CUDA_WARP_BUTTERFLY(T, reduce_min, min(a, b)) \
  CUDA_WARP_BUTTERFLY(T, reduce_max, max(a, b))

// CUDA's min and max pass over a NaN and put -0 below +0, and GLSL's promise neither. So floats are
// compared as integers of the same order, with a NaN as the one that never wins. If every lane has
// a NaN, the result is a NaN.
#define CUDA_WARP_EXTREMES(T, Int, bits_of, from_bits, infinity)                                  \
  const Int cuda_warp_top_##T = (infinity) | ((infinity) - 1);                                    \
  Int cuda_warp_order(Int bits) {                                                                 \
    return mix(bits, bits ^ cuda_warp_top_##T, bits < 0);                                         \
  }                                                                                               \
  Int cuda_warp_key(T v, Int for_nan) {                                                           \
    const Int bits = bits_of(v);                                                                  \
    return mix(cuda_warp_order(bits), for_nan, (bits & cuda_warp_top_##T) > (infinity));          \
  }                                                                                               \
  T reduce_min(T v) {                                                                             \
    return from_bits(cuda_warp_order(reduce_min(cuda_warp_key(v, cuda_warp_top_##T))));           \
  }                                                                                               \
  T reduce_max(T v) {                                                                             \
    const Int key = reduce_max(cuda_warp_key(v, ~cuda_warp_top_##T));                             \
    return from_bits(mix(cuda_warp_order(key), cuda_warp_top_##T, key == ~cuda_warp_top_##T));    \
  }

#define CUDA_WARP_REDUCTIONS_32(T)              \
  T reduce_add(T v) { return subgroupAdd(v); }  \
  T reduce_min(T v) { return subgroupMin(v); }  \
  T reduce_max(T v) { return subgroupMax(v); }  \
  T reduce_and(T v) { return subgroupAnd(v); }  \
  T reduce_or(T v) { return subgroupOr(v); }    \
  T reduce_xor(T v) { return subgroupXor(v); }

#define CUDA_WARP_BITWISE_64(T)                                                            \
  T reduce_and(T v) { return T(packUint2x32(subgroupAnd(cuda_warp_halves(v)))); }          \
  T reduce_or(T v) { return T(packUint2x32(subgroupOr(cuda_warp_halves(v)))); }            \
  T reduce_xor(T v) { return T(packUint2x32(subgroupXor(cuda_warp_halves(v)))); }

// Prefix sums, named as in cooperative groups. Shuffles are faster than subgroupInclusiveAdd on
// NVIDIA, and fix the order of a float sum. What a lane reads from below lane 0 is never used.

#define CUDA_WARP_SCANS(T, exclusive)                                                             \
  T inclusive_scan(T v) {                                                                         \
    precise T sum = v;                                                                            \
    [[unroll]] for (uint offset = 1u; offset < gl_SubgroupSize; offset *= 2u) {                   \
      const T below = subgroupShuffleUp(sum, offset);                                             \
      sum = mix(sum, sum + below, laneid() >= offset);                                            \
    }                                                                                             \
    return sum;                                                                                   \
  }                                                                                               \
  T exclusive_scan(T v) {                                                                         \
    const T sum = inclusive_scan(v);                                                              \
    exclusive;                                                                                    \
  }

// Subtracting its own value again would round a float.
#define CUDA_WARP_INTEGER(T) CUDA_WARP_SHUFFLES(T) CUDA_WARP_SCANS(T, return sum - v)
#define CUDA_WARP_FLOAT(T)                  \
  CUDA_WARP_SHUFFLES(T)                     \
  CUDA_WARP_BUTTERFLY(T, reduce_add, a + b) \
  CUDA_WARP_SCANS(T, const T below = subgroupShuffleUp(sum, 1u); return laneid() == 0u ? T(0) : below)

CUDA_WARP_PEERS(uint)
CUDA_WARP_INTEGER(uint) CUDA_WARP_MATCHES(uint, uint) CUDA_WARP_REDUCTIONS_32(uint)
CUDA_WARP_INTEGER(int) CUDA_WARP_MATCHES(int, uint) CUDA_WARP_REDUCTIONS_32(int)
CUDA_WARP_FLOAT(float) CUDA_WARP_MATCHES(float, floatBitsToUint)
CUDA_WARP_EXTREMES(float, int, floatBitsToInt, intBitsToFloat, 0x7f800000)

#ifdef CUDA_WARP_64_BIT
uvec2 cuda_warp_halves(uint64_t v) { return unpackUint2x32(v); }
uvec2 cuda_warp_halves(int64_t v) { return unpackUint2x32(uint64_t(v)); }
#define CUDA_WARP_INTEGER_64(T) \
  CUDA_WARP_INTEGER(T) CUDA_WARP_MATCHES(T, cuda_warp_halves) CUDA_WARP_BUTTERFLIES(T) CUDA_WARP_BITWISE_64(T)

CUDA_WARP_PEERS(uvec2)
CUDA_WARP_INTEGER_64(uint64_t)
CUDA_WARP_INTEGER_64(int64_t)
CUDA_WARP_FLOAT(double) CUDA_WARP_MATCHES(double, unpackDouble2x32)
CUDA_WARP_EXTREMES(double, int64_t, doubleBitsToInt64, int64BitsToDouble, 0x7ff0000000000000l)
#endif

#endif  // CUDA_WARP_GLSL
