#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1, rgba8) writeonly uniform image2D mirrored;
layout(push_constant) uniform Args { int w, h; };

void main() {
  const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (at.x < w && at.y < h) imageStore(mirrored, at, texelFetch(photo, ivec2(w - 1 - at.x, at.y), 0));
}
