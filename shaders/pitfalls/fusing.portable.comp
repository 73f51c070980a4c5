#version 450
// A difference of squares, with each square rounded, so that it is 0 where a equals b.
#extension GL_EXT_spirv_intrinsics : require
// RoundingModeRTE for 32 bits. Without it, Vulkan may round to either neighbour.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4467], 4462, 32);
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  precise float gap = a[i] * a[i] - b[i] * b[i];
  y[i] = gap;
}
