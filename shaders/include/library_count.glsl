// Lets the library take `n` from a buffer. Include it after the push constants.
#ifdef LIBRARY
layout(binding = 5) readonly buffer Counts { uint counts_in[]; };
uint counted_n = COUNTED == 1 ? min(counts_in[count_at], n) : n;
#define n counted_n
#endif
