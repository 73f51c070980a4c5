// For shaders that are compiled once for each element type: T is one of these names.
#if IS_WIDE
#define CUDA_WARP_64_BIT
#endif
#include "lanes.glsl"

#define u32 uint
#define i32 int
#define f32 float
#define u64 uint64_t
#define i64 int64_t
#define f64 double

// A value as its low and high words.
uvec2 words_of(uint value) { return uvec2(value, 0); }
uvec2 words_of(int value) { return uvec2(value, 0); }
uvec2 words_of(float value) { return uvec2(floatBitsToUint(value), 0); }
#if IS_WIDE
uvec2 words_of(uint64_t value) { return unpackUint2x32(value); }
uvec2 words_of(int64_t value) { return unpackUint2x32(uint64_t(value)); }
uvec2 words_of(double value) { return unpackDouble2x32(value); }
#endif

T from_words(uvec2 words) {
#if IS_WIDE && IS_FLOAT
  return packDouble2x32(words);
#elif IS_WIDE
  return T(packUint2x32(words));
#elif IS_FLOAT
  return uintBitsToFloat(words.x);
#else
  return T(words.x);
#endif
}
