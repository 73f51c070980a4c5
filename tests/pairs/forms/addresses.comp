#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Args { Words x; uvec2 y; uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) Words(y).at[i] = 2 * x.at[i];
}
