#version 450

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint unused[5]; uvec2 scale; float offset; uint count; } p;

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < p.count) y[i] = p.scale.y * x[i] + uint(p.offset) * p.unused[4] * p.scale.x;
}
