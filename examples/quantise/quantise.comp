#version 450
// x[i] is about d * qs[i], where the block's largest magnitude becomes 127.
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require

struct Block {
  float16_t d;
  int8_t qs[32];
};

layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { Block y[]; };

shared uint largest;  // The bits of floats that are not negative have the floats' order.

void main() {
  if (gl_LocalInvocationID.x == 0) largest = 0;
  barrier();

  const float value = x[gl_GlobalInvocationID.x];
  atomicMax(largest, floatBitsToUint(abs(value)));
  barrier();

  const float d = uintBitsToFloat(largest) / 127.0;
  y[gl_WorkGroupID.x].qs[gl_LocalInvocationID.x] = int8_t(int(d == 0.0 ? 0.0 : floor(value / d + 0.5)));
  if (gl_LocalInvocationID.x == 0) y[gl_WorkGroupID.x].d = float16_t(d);
}
