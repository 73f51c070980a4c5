#version 450
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };
layout(push_constant) uniform P { uint rows; };
void main() {
    uint t = gl_LocalInvocationIndex;
    uint sum = 0u;
    for (uint row = gl_WorkGroupID.x; row < rows; row += gl_NumWorkGroups.x) sum += x[t] ^ row;
    atomicAdd(y[t], sum);
}
