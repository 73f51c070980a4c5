__global__ void mirror(cudaTextureObject_t photo, cudaSurfaceObject_t mirrored, int w, int h) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  const float4 c = tex2D<float4>(photo, w - x - 0.5f, y + 0.5f);
  surf2Dwrite(make_uchar4(c.x * 255 + 0.5f, c.y * 255 + 0.5f, c.z * 255 + 0.5f, c.w * 255 + 0.5f),
              mirrored, x * 4, y);
}

__global__ void blur(cudaTextureObject_t mirrored, cudaSurfaceObject_t blurred, int w, int h) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) surf2Dwrite(tex2D<float4>(mirrored, x + 1, y + 1).y, blurred, x * 4, y);
}
