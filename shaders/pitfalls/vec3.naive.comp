#version 450
// Evaluates a plane along a line. The host fills one struct for both APIs.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Plane { float height; vec3 slope; } plane;
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  const vec3 slope = plane.slope;
  y[i] = plane.height + (slope.x + slope.y + slope.z) * x[i];
}
