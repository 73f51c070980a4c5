// A loop that is unrolled, so that the arrays which it indexes stay in registers.
#pragma once

#define FOR(i, count) _Pragma("unroll") for (unsigned i = 0; i != (count); ++i)
