#version 450
// Each block squares an element. The last one to finish adds up the squares.
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) coherent buffer Parts { uint parts[]; };
layout(binding = 2) coherent buffer Done { uint done; };
layout(binding = 3) writeonly buffer Total { uint total; };

void main() {
  const uint block = gl_WorkGroupID.x;
  parts[block] = x[block] * x[block];
  memoryBarrierBuffer();
  if (atomicAdd(done, 1) != gl_NumWorkGroups.x - 1) return;

  memoryBarrierBuffer();
  uint sum = 0;
  for (uint b = 0; b < gl_NumWorkGroups.x; ++b) sum += parts[b];
  total = sum;
}
