// The products take whole tiles, so that their loops check no bounds. This makes them.

// Copies `source` into `lines` lines of `chunks` chunks of 16 bytes, with zeros beyond its `size`.
// Its elements lie `pitch` apart along a line and from line to line, so it can transpose too.
__global__ void pad(const BITS* __restrict__ source, uint4* target, unsigned chunks, unsigned lines,
                    unsigned size_x, unsigned size_y, unsigned pitch_x, unsigned pitch_y) {
  constexpr unsigned kPerWord = 4 / IN_BYTES;
  const unsigned chunk = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned line = blockIdx.y * blockDim.y + threadIdx.y;
  if (chunk >= chunks || line >= lines) return;
  unsigned words[4] = {};
#pragma unroll
  for (unsigned e = 0; e < 4 * kPerWord; ++e) {
    const unsigned x = chunk * 4 * kPerWord + e;
    const unsigned bits = x < size_x && line < size_y ? source[x * pitch_x + line * pitch_y] : 0;
    words[e / kPerWord] |= bits << e % kPerWord * 8 * IN_BYTES;
  }
  target[line * chunks + chunk] = {words[0], words[1], words[2], words[3]};
}
