#version 450
// What rounding loses from a + b, where a is the larger: the step that a compensated sum repeats.
#extension GL_EXT_spirv_intrinsics : require
// RoundingModeRTE for 32 bits. Without it, Vulkan may round to either neighbour.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4467], 4462, 32);
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  precise float sum = a[i] + b[i];
  precise float lost = b[i] - (sum - a[i]);
  y[i] = lost;
}
