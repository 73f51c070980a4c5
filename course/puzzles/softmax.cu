// Set y[i] to exp(x[i]) over the sum of exp of its row. Each block has a row of 32.
__global__ void puzzle(const float* x, float* y) {
  __shared__ float tree[32];
  const unsigned t = threadIdx.x;
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  // BEGIN SOLUTION
  const float own = x[i];
  tree[t] = own;
  for (unsigned stride = 16; stride > 0; stride /= 2) {
    __syncthreads();
    if (t < stride) tree[t] = fmaxf(tree[t], tree[t + stride]);
  }
  __syncthreads();
  const float weight = expf(own - tree[0]);
  __syncthreads();
  tree[t] = weight;
  for (unsigned stride = 16; stride > 0; stride /= 2) {
    __syncthreads();
    if (t < stride) tree[t] += tree[t + stride];
  }
  __syncthreads();
  y[i] = weight / tree[0];
  // END SOLUTION
}
