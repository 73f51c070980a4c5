#version 450
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) buffer Y { uint y[]; };
layout(push_constant) uniform P { uint rows; };
void main() {
    uint t = gl_LocalInvocationIndex;
    uint row = gl_WorkGroupID.x; // FAULT
    if (row < rows) atomicAdd(y[t], x[t] ^ row);
}
