#version 450
// Every thread does the same amount of work, down one of `paths` branches. A warp runs one branch
// at a time, so it pays for each branch that any of its lanes takes.
#include "lanes.glsl"

layout(binding = 0) readonly buffer Seeds { uint seeds[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(binding = 2) writeonly buffer Takers { uint takers[]; };
layout(push_constant) uniform Args { uint n, paths, run, steps; };

// Each path is a loop of its own, which the compiler cannot merge with the others.
#define PATH(p) case p: value = churn_repeatedly(value, p + 1, steps); break;
#define FOUR_PATHS(p) PATH(p) PATH(p + 1) PATH(p + 2) PATH(p + 3)
#define SIXTEEN_PATHS(p) FOUR_PATHS(p) FOUR_PATHS(p + 4) FOUR_PATHS(p + 8) FOUR_PATHS(p + 12)

// `run` neighbouring threads take the same path.
void main() {
  const uint i = global_index();
  const uint path = i / run % paths;
  if (i < kWidth) {
    const uint words = (kWidth + 31) / 32;
    for (uint p = 0; p < paths; ++p) {
      const uvec4 mask = subgroupBallot(path == p);
      if (i < words) takers[p * words + i] = mask[i];
    }
  }

  uint value = seeds[i % SEEDS];
  switch (path) { SIXTEEN_PATHS(0u) SIXTEEN_PATHS(16u) }
  if (i < n) y[i] = value;
}
