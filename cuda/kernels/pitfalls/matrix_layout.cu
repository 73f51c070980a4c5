// c = a * b, with each row of c scaled by its own factor. a is 64x16 and b 16x16, both of f16 in
// pairs along k. PTX says which elements of each matrix a lane holds.
__global__ void scaled_product(const unsigned* a, const unsigned* b, const float* scales,
                               float* c) {
  const unsigned lane = threadIdx.x % 32, pair = lane % 4;
  const unsigned row = threadIdx.x / 32 * 16 + lane / 4;
  for (unsigned column = 0; column < 16; column += 8) {
    const unsigned* from_a = a + row * 8 + pair;
    const unsigned* from_b = b + (column + lane / 4) * 8 + pair;
    float sums[4] = {};
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(from_a[0]), "r"(from_a[64]), "r"(from_a[4]), "r"(from_a[68]), "r"(from_b[0]),
          "r"(from_b[4]));
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned own_row = row + i / 2 * 8;
      c[own_row * 16 + column + pair * 2 + i % 2] = sums[i] * scales[own_row];
    }
  }
}
