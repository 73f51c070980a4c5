// Draws a picture at another size, blending the four texels round each sample.

// The centre of the thread's pixel, in coordinates that run from 0 to 1 across the picture.
__device__ float2 centre_of(unsigned x, unsigned y, float step) {
  return {(x + 0.5f) * step, (y + 0.5f) * step};
}

// The texture unit blends, with weights of 8 bits.
__global__ void hardware(cudaTextureObject_t picture, float4* enlarged, unsigned side,
                         unsigned texels, float step) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= side || y >= side) return;

  const float2 centre = centre_of(x, y, step);
  enlarged[y * side + x] = tex2D<float4>(picture, centre.x, centre.y);
}

__device__ float4 mix(float4 a, float4 b, float t) {
  return {a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t,
          a.w + (b.w - a.w) * t};
}

// Four samples of the nearest texel, blended in floats.
__global__ void by_hand(cudaTextureObject_t picture, float4* enlarged, unsigned side,
                        unsigned texels, float step) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= side || y >= side) return;

  const float2 centre = centre_of(x, y, step);
  const float u = centre.x * texels - 0.5f;
  const float v = centre.y * texels - 0.5f;
  const float left = (floorf(u) + 0.5f) / texels, right = (floorf(u) + 1.5f) / texels;
  const float top = (floorf(v) + 0.5f) / texels, bottom = (floorf(v) + 1.5f) / texels;
  const float4 upper =
      mix(tex2D<float4>(picture, left, top), tex2D<float4>(picture, right, top), u - floorf(u));
  const float4 lower = mix(tex2D<float4>(picture, left, bottom),
                           tex2D<float4>(picture, right, bottom), u - floorf(u));
  enlarged[y * side + x] = mix(upper, lower, v - floorf(v));
}
