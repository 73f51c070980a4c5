// Each warp's part of a block's tile: kDown x kAcross fragments of sums.
// Its twin is cuda/kernels/include/gemm_warps.cuh. Declare `c` and `n` before including this.
#include "gemm_tiles.glsl"

const uint kBlock = WARPS_M * WARPS_N * WIDTH;
const uint kDown = TILE_M / WARPS_M / MM, kAcross = TILE_N / WARPS_N / MN;

FragmentC sums[kDown][kAcross];

// Where it starts in the tile.
uvec2 warp_origin() { return uvec2(warp() % WARPS_N * kAcross * MN, warp() / WARPS_N * kDown * MM); }

// NVIDIA's coopMatStore writes a word at a time, and so half of each sector, which is slow. So each
// fragment goes by way of shared memory, and leaves it 16 bytes a lane.
const uint kRowQuads = MN / 4, kOutPitch = kRowQuads + 1;
shared uvec4 outgoing[WARPS_M * WARPS_N * MM * kOutPitch];

void store_sums(uvec2 origin) {
  const uint row = first_row() + origin.y + warp_origin().y, column = origin.x + warp_origin().x;
  const uint own = warp() * MM * kOutPitch;
  FOR(i, kDown) FOR(j, kAcross) {
    coopMatStore(sums[i][j], outgoing, own, kOutPitch, kByRows);
    syncwarp_shared();
    FOR(part, (MM * kRowQuads + WIDTH - 1) / WIDTH) {
      const uint at = part * WIDTH + lane();
      if (MM * kRowQuads % WIDTH == 0 || at < MM * kRowQuads) {
        c[(row + i * MM + at / kRowQuads) * (n / 4) + (column + j * MN) / 4 + at % kRowQuads] =
            outgoing[own + at / kRowQuads * kOutPitch + at % kRowQuads];
      }
    }
    syncwarp_shared();
  }
}
