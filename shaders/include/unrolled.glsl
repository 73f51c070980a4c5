// A loop that is unrolled, so that the arrays which it indexes stay in registers.
#define FOR(i, count) [[unroll]] for (uint i = 0; i < (count); ++i)
