// A lane's eight elements of a 16x16 fragment, as one quad. The kernels need no twin of this.
//
// Which elements those are is never assumed, only that it is the same for the same type in two
// shaders. Vulkan does not promise even that, so this form is chosen on NVIDIA's driver alone.
// That numbers the middle words of an A fragment the other way round from its registers, and
// storing them in the registers' order saves moving them.

#if IS_BF16
#define element_of(word, e) uintBitsToBFloat16EXT(unpack16(word)[e])
#define bits_of(element) uint(bfloat16BitsToUintEXT(element))
#else
#define element_of(word, e) unpackFloat2x16(word)[e]
#define bits_of(element) uint(float16BitsToUint16(element))
#endif

#define word_of(fragment, w) (bits_of(fragment[2 * w]) | bits_of(fragment[2 * w + 1]) << 16)
uvec4 packed(FragmentA a) { return uvec4(word_of(a, 0), word_of(a, 2), word_of(a, 1), word_of(a, 3)); }
uvec4 packed(FragmentB b) { return uvec4(word_of(b, 0), word_of(b, 1), word_of(b, 2), word_of(b, 3)); }

FragmentA unpacked_a(uvec4 quad) {
  FragmentA a;
  FOR(e, 8) a[e] = element_of(quad.xzyw[e / 2], e % 2);
  return a;
}

FragmentB unpacked_b(uvec4 quad) {
  FragmentB b;
  FOR(e, 8) b[e] = element_of(quad[e / 2], e % 2);
  return b;
}
