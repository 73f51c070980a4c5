#include "lanes.glsl"

// The sum over the block's warps of how many lanes vote yes. The block may have any shape.
shared uint total;
uint block_count(bool vote) {
  if (gl_LocalInvocationIndex == 0) total = 0;
  barrier();
  const uint count = popc(ballot(vote));
  if (subgroupElect()) atomicAdd(total, count);
  barrier();
  const uint result = total;
  barrier();  // The next call clears it.
  return result;
}
