#version 450
// The squares of the first `n` numbers.
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) y[i] = i * i;
}
