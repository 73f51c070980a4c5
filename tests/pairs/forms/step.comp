#version 450

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer From { uint from[]; };
layout(binding = 1) writeonly buffer To { uint to[]; };
layout(push_constant) uniform Args { uint n; uint digit; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) to[i] = 10 * from[(i + 1) % n] + digit;
}
