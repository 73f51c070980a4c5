#version 450

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint kScale = 3;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) y[i] = kScale * x[i] + 1;
}
