// A loop that is unrolled, so that the arrays which it indexes stay in registers.
#pragma once

#pragma nv_diag_suppress 186  // A count may be 0. With !=, some loops would not unroll.
#define FOR(i, count) _Pragma("unroll") for (unsigned i = 0; i < (count); ++i)
