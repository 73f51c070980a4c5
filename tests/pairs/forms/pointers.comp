#version 450

layout(local_size_x = 64) in;
layout(set = 0, binding = 0) writeonly buffer Y { uint y[]; };
layout(set = 0, binding = 2) readonly buffer Mask { uint mask[]; };
layout(set = 0, binding = 5) readonly buffer Low { uint low[]; };
layout(set = 1, binding = 0) readonly buffer High { uint high[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < high.length()) y[i] = low[i] + high[i];
}
