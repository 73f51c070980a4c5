// For kernels that are compiled once for each element type: T is one of these names.
#pragma once

using u32 = unsigned;
using i32 = int;
using f32 = float;
using u64 = unsigned long long;
using i64 = long long;
using f64 = double;

// A value as its low and high words.
template <class V>
__device__ uint2 words_of(V value) {
  uint2 words{};
  memcpy(&words, &value, sizeof value);
  return words;
}

__device__ inline T from_words(uint2 words) {
  T value;
  memcpy(&value, &words, sizeof value);
  return value;
}
