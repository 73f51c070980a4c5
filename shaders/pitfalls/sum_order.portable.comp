#version 450
// Each block adds up its 32 floats.
#extension GL_EXT_spirv_intrinsics : require
// RoundingModeRTE for 32 bits. Without it, Vulkan may round to either neighbour.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4467], 4462, 32);
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

shared float parts[32];

void main() {
  const uint i = gl_LocalInvocationID.x;
  precise float sum = x[gl_GlobalInvocationID.x];
  for (uint offset = 16; offset > 0; offset /= 2) {
    parts[i] = sum;
    barrier();
    sum += parts[i ^ offset];
    barrier();
  }
  if (gl_LocalInvocationID.x == 0) sums[gl_WorkGroupID.x] = sum;
}
