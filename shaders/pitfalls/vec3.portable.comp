#version 450
// Evaluates a plane along a line. The host fills one struct for both APIs.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Plane { float height; float slope[3]; } plane;
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  const vec3 slope = vec3(plane.slope[0], plane.slope[1], plane.slope[2]);
  y[i] = plane.height + (slope.x + slope.y + slope.z) * x[i];
}
