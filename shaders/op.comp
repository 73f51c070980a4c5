#version 450
// A chain in which each step needs the last one's result. OP is the operation under test, an
// expression of `v`; course/exercises/ops/table.cpp has them all.
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_NV_shader_subgroup_partitioned : require
#if UNIFORM_FLOW
#extension GL_EXT_subgroup_uniform_control_flow : require
#define FLOW [[subgroup_uniform_control_flow]]
#else
#define FLOW
#endif
#include "typed.glsl"

// Each thread's constants. They come from memory, so the compiler knows nothing of the operands.
struct Constants {
  uint seed, factor;
  uvec2 keep, flip;
  uint source, unused;
};

layout(binding = 0) readonly buffer Table { Constants constants[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(binding = 2) writeonly buffer First { uvec2 first[]; };
layout(binding = 3) coherent buffer Counters { T counters[]; };
layout(push_constant) uniform Args { uint rounds; };

#include "op_forms.glsl"

// A vote moves the state whichever way it goes. A mask's words are added up.
uvec2 words_of(bool vote) { return uvec2(vote ? 3 : 5, 0); }
uvec2 words_of(uvec4 mask) { return uvec2(kWidth <= 32 ? mask.x : mask.x + mask.y + mask.z + mask.w, 0); }

uvec2 apply(uint state, Constants own) {
  const T v = from_words((state & own.keep) ^ own.flip);
  const uint source = own.source;
  return words_of(OP);
}

void main() FLOW {
  const Constants own = constants[thread_index()];
  reset_counter();
  uint state = own.seed;
  const uvec2 result = apply(state, own);
  if (gl_WorkGroupID.x == 0) first[thread_index()] = result;

  [[dont_unroll]] for (uint round = 0; round < rounds; ++round) {
    [[unroll]] for (int step = 0; step < STEPS; ++step) {
      const uvec2 words = apply(state, own);
      state += own.factor * (words.x + words.y);
    }
    state = churn(state, 1);
  }
  y[global_index()] = state;
}
