// What the single-pass primitives share. Its twin is cuda/kernels/include/tiles.cuh.
// For claim_tile(), first define TICKET_COUNTER, and `claimed`: a shared word that is not yet in use.
#include "syncwarp_shared.glsl"

// With TICKET, tiles are handed out in the order that blocks start, so no tile waits for one that
// has not begun. Without it, that rests on the GPU starting blocks in order. Either is right,
// because no wait is unbounded. The grid is 2D where one row is too short.
#ifdef TICKET_COUNTER
uint claim_tile() {
  if (TICKET == 0) return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  if (thread_index() == 0) claimed = atomicAdd(TICKET_COUNTER, 1);
  barrier();
  return claimed;
}
#endif

// For tests: every `silent`-th tile publishes nothing, as if it had been descheduled.
bool is_silent(uint tile, uint silent) { return silent != 0 && tile % silent == 0; }

// A status holds its flag and its value in one word, so relaxed accesses need no fence.
#define load_status(status) atomicLoad(status, gl_ScopeQueueFamily, 0, gl_SemanticsRelaxed)
#define store_status(status, word) atomicStore(status, word, gl_ScopeQueueFamily, 0, gl_SemanticsRelaxed)

bool is_empty(uvec4 mask) { return kWidth <= 32 ? mask.x == 0 : mask == uvec4(0); }
