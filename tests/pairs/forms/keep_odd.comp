#version 450
#extension GL_KHR_shader_subgroup_basic : require

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Kept { uint kept[]; };
layout(binding = 2) buffer Count { uint count; };
layout(binding = 3) writeonly buffer Lanes { uint lanes[]; };
layout(binding = 4) writeonly buffer Marks { uint marks[]; };
layout(binding = 5) readonly buffer Odd { uint odd[]; };
layout(binding = 6) writeonly buffer Copied { uint copied[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i >= n) return;
  if (x[i] % 2 == 1) kept[atomicAdd(count, 1)] = x[i];
  if (i % 5 == 0) marks[i] = gl_SubgroupID;
  lanes[i] = gl_SubgroupInvocationID;
  copied[i] = odd[i];
}
