// Every thread does the same amount of work, down one of `paths` branches. A warp runs one branch
// at a time, so it pays for each branch that any of its lanes takes.
#include "lanes.cuh"

// Each path is a loop of its own, which the compiler cannot merge with the others.
#define PATH(p)                                    \
  case p:                                          \
    value = churn_repeatedly(value, p + 1, steps); \
    break;
#define FOUR_PATHS(p) PATH(p) PATH(p + 1) PATH(p + 2) PATH(p + 3)
#define SIXTEEN_PATHS(p) FOUR_PATHS(p) FOUR_PATHS(p + 4) FOUR_PATHS(p + 8) FOUR_PATHS(p + 12)

// `run` neighbouring threads take the same path.
__global__ void divergence(const unsigned* seeds, unsigned* y, unsigned* takers, unsigned n,
                           unsigned paths, unsigned run, unsigned steps) {
  const unsigned i = global_index();
  const unsigned path = i / run % paths;
  if (i < kWidth) {
    for (unsigned p = 0; p < paths; ++p) {
      const unsigned mask = __ballot_sync(kAllLanes, path == p);
      if (i == 0) takers[p] = mask;
    }
  }

  unsigned value = seeds[i % SEEDS];
  switch (path) { SIXTEEN_PATHS(0) SIXTEEN_PATHS(16) }
  if (i < n) y[i] = value;
}
