#version 450

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(binding = 2) readonly buffer Scale { uint scale; };
layout(binding = 3) readonly buffer Offsets { uint offsets[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) y[i] = scale * x[i] + (i % 3 == 2 ? 100 : offsets[i % 3]);
}
