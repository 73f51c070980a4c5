#version 450
// Fill a table of `rows` by `columns` with a[row] * b[column]. Its rows lie one after another.

layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) readonly buffer B { int b[]; };
layout(binding = 2) buffer Table { int table[]; };
layout(push_constant) uniform Args { uint rows, columns; };

void main() {
  // BEGIN SOLUTION
  const uint column = gl_GlobalInvocationID.x;
  const uint row = gl_GlobalInvocationID.y;
  if (row < rows && column < columns) table[row * columns + column] = a[row] * b[column];
  // END SOLUTION
}
