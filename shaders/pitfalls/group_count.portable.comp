#version 450
// The squares of the first `n` numbers.
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n; };

// Any grid will do, so the host asks for at most 65,535 groups.
void main() {
  const uint threads = gl_NumWorkGroups.x * 32;
  for (uint i = gl_GlobalInvocationID.x; i < n; i += threads) y[i] = i * i;
}
