#version 450

layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Y { uint y[]; };
layout(binding = 1) uniform Shape { uint n; float weights[2]; mat2 matrix; };
layout(binding = 2) readonly buffer X { uint x[]; };
layout(push_constant) uniform Bias { float first; vec3 rest; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) y[i] = uint(x[i] * weights[1] + matrix[1].x + first * rest.z);
}
