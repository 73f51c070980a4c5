#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D mirrored;
layout(binding = 1, r32f) writeonly uniform image2D blurred;
layout(push_constant) uniform Args { int w, h; };

void main() {
  const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (at.x < w && at.y < h) imageStore(blurred, at, textureLod(mirrored, vec2(at + 1) / vec2(w, h), 0).gggg);
}
