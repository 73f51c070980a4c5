// An exercise gives a primitive its params as defines. The library (primitives/) compiles it once, with
// LIBRARY, and gives them as specialization constants, numbered as in primitives/device/pipelines.cpp.
#ifndef LIBRARY_GLSL
#define LIBRARY_GLSL

#ifdef LIBRARY
layout(constant_id = 3) const uint WIDTH = 32;
layout(constant_id = 4) const uint BLOCK = 256;
layout(constant_id = 5) const uint WARPS = 8;
layout(constant_id = 6) const uint ITEMS = 2;
layout(constant_id = 7) const uint TICKET = 1;
layout(constant_id = 8) const uint PITCH = 1;
layout(constant_id = 9) const uint INCLUSIVE = 0;
layout(constant_id = 10) const uint PAIRS = 0;
layout(constant_id = 11) const uint PAIRED_OUT = 0;
layout(constant_id = 12) const uint LAST_TILE = 512;
layout(constant_id = 13) const uint PARTS = 1;
layout(constant_id = 14) const uint WINDOW = 1;
layout(constant_id = 15) const uint EARLY = 1;
layout(constant_id = 16) const uint RANK_BY_ATOMICS = 0;
#define RANK_BY_MATCH 0
#define DISORDER 0

// What only the library's callers can ask for.
layout(constant_id = 17) const uint COUNTED = 0;     // a buffer holds the count, and `n` is its limit
layout(constant_id = 18) const uint KEY_TYPE = 0;    // uint, int or float
layout(constant_id = 19) const uint DESCENDING = 0;
layout(constant_id = 20) const uint RANGED = 0;      // only `bit_count` bits from `first_bit` are sorted
layout(constant_id = 21) const uint ALIGNED = 0;
layout(constant_id = 22) const uint TOUCH = 0;
#define LIBRARY_ARGS layout(offset = 16) uint count_at; uint result_at, first_bit, bit_count;
#else
const uint KEY_TYPE = 0, DESCENDING = 0, RANGED = 0, result_at = 0, first_bit = 0, bit_count = 32;
#define LIBRARY_ARGS
#endif

#endif
