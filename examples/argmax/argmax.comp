#version 450
#extension GL_KHR_shader_subgroup_shuffle : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const bool kHasLabels = false;  // A shader cannot test for a null buffer.
layout(binding = 0) readonly buffer X { int x[]; };
layout(binding = 1) readonly buffer Labels { uint labels[]; };
layout(binding = 2) writeonly buffer Values { int values[]; };
layout(binding = 3) writeonly buffer Indices { uint indices[]; };
layout(push_constant) uniform Args { uint n; };

const uint kNone = ~0u;

struct Best {
  int value;
  uint index;
};

// The lower index wins a tie, so the order of the comparisons does not matter.
Best better(Best a, Best b) {
  if (a.index == kNone || b.index == kNone) return a.index == kNone ? b : a;
  return b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a;
}

shared Best partial[gl_WorkGroupSize.x];

void main() {
  Best best = Best(0, kNone);
  for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
    best = better(best, Best(x[i], kHasLabels ? labels[i] : i));
  }
  for (uint mask = gl_SubgroupSize / 2; mask > 0; mask /= 2) {
    best = better(best, Best(subgroupShuffleXor(best.value, mask),
                             subgroupShuffleXor(best.index, mask)));
  }
  if (subgroupElect()) partial[gl_SubgroupID] = best;
  barrier();

  if (gl_LocalInvocationIndex != 0) return;
  for (uint warp = 0; warp < gl_NumSubgroups; ++warp) best = better(best, partial[warp]);
  values[gl_WorkGroupID.x] = best.value;
  indices[gl_WorkGroupID.x] = best.index;
}
