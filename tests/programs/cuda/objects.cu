// Arrays, textures and surfaces of each kind, a cooperative launch and the device's heap. Every
// result is exact, and objects.txt is what an H200 prints.
#include <cooperative_groups.h>

#include <cstdio>
#include <vector>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError()

float* results;

template <class Read>
__global__ void read_each(float* out, Read read) {
  out[threadIdx.x] = read(threadIdx.x);
}

template <class Read>
void print(const char* name, int count, Read read) {
  read_each<<<1, count>>>(results, read);
  printf("%s (%s):", name, cudaGetErrorName(cudaDeviceSynchronize()));
  for (int i = 0; i < count; ++i) printf(" %g", results[i]);
  printf("\n");
}

// Its texels count up from `first`.
void fill(cudaArray_t array, size_t width, size_t height, size_t depth, float first = 0) {
  std::vector<float> texels(width * height * depth);
  for (float& texel : texels) texel = first++;
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {texels.data(), width * sizeof(float), width, height};
  copy.dstArray = array;
  copy.extent = {width, height, depth};
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
}

const cudaChannelFormatDesc kFloats{32, 0, 0, 0, cudaChannelFormatKindFloat};

cudaResourceDesc counting(cudaExtent extent, unsigned flags = 0) {
  cudaResourceDesc resource{};
  cudaMalloc3DArray(&resource.res.array.array, &kFloats, extent, flags);
  fill(resource.res.array.array, extent.width, max(extent.height, size_t{1}),
       max(extent.depth, size_t{1}));
  return resource;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, cudaTextureDesc how = {}) {
  cudaTextureObject_t made = 0;
  cudaCreateTextureObject(&made, &resource, &how, nullptr);
  return made;
}

__device__ float channel(float4 texel, int i) {
  return i == 0 ? texel.x : i == 1 ? texel.y : i == 2 ? texel.z : texel.w;
}

#define READER(name, expression)                                    \
  struct name {                                                     \
    unsigned long long t;                                           \
    __device__ float operator()(int i) const { return expression; } \
  }
READER(Line, tex1D<float>(t, i * 0.25f - 0.875f));
READER(Volume, tex3D<float>(t, 1.0f, 0.5f + i * 0.5f, 1.0f));
READER(Layers, tex2DLayered<float>(t, 1.5f, 0.5f, i));
READER(Gathered, channel(tex2Dgather<float4>(t, 2.0f, 1.0f, 0), i));
READER(Channels, channel(tex2D<float4>(t, 1.5f, 0.5f), i));
READER(Fetched, tex1Dfetch<float>(t, i - 1));
READER(Levels, tex2DLod<float>(t, 0.125f, 0.125f, i * 0.5f));
READER(Gradients,
       tex2DGrad<float>(t, 0.125f, 0.125f, make_float2(0.25f * (1 << i), 0), make_float2(0, 0)));
READER(Clamped, surf2Dread<float>(t, (i - 1) * 4, 1, cudaBoundaryModeClamp));
READER(Zeros, surf2Dread<float>(t, (i - 1) * 4, 1, cudaBoundaryModeZero));
READER(Rewritten, (surf2DLayeredwrite(50.0f + i, t, i * 4, 1, 1, cudaBoundaryModeZero), 0));

void textures() {
  cudaTextureDesc how{};
  how.normalizedCoords = 1;
  how.borderColor[0] = 9;
  const cudaResourceDesc line = counting({4, 0, 0});
  for (const auto mode :
       {cudaAddressModeWrap, cudaAddressModeClamp, cudaAddressModeMirror, cudaAddressModeBorder}) {
    how.addressMode[0] = mode;
    print("edges", 12, Line{texture_of(line, how)});
  }
  how = {};
  how.filterMode = cudaFilterModeLinear;
  print("volume", 3, Volume{texture_of(counting({2, 2, 2}), how)});
  const cudaResourceDesc layered =
      counting({2, 2, 3}, cudaArrayLayered | cudaArraySurfaceLoadStore);
  print("layers", 4, Layers{texture_of(layered)});
  const cudaResourceDesc plane = counting({4, 2, 0}, cudaArrayTextureGather);
  print("gathered", 4, Gathered{texture_of(plane)});
  print("channels", 4, Channels{texture_of(plane)});

  cudaResourceDesc linear{cudaResourceTypeLinear};
  linear.res.linear = {nullptr, kFloats, 3 * sizeof(float)};
  const float values[]{5, 6, 7, 8};
  cudaMalloc(&linear.res.linear.devPtr, sizeof values);
  cudaMemcpy(linear.res.linear.devPtr, values, sizeof values, cudaMemcpyHostToDevice);
  print("fetched", 5, Fetched{texture_of(linear)});

  cudaResourceDesc levels{cudaResourceTypeMipmappedArray};
  cudaMallocMipmappedArray(&levels.res.mipmap.mipmap, &kFloats, {4, 4, 0}, 3);
  for (int level = 0; level < 3; ++level) {
    cudaArray_t array;
    cudaGetMipmappedArrayLevel(&array, levels.res.mipmap.mipmap, level);
    fill(array, 4 >> level, 4 >> level, 1, 100 * level);
  }
  how = {};
  how.normalizedCoords = 1;
  how.mipmapFilterMode = cudaFilterModeLinear;
  how.maxMipmapLevelClamp = 2;
  print("levels", 6, Levels{texture_of(levels, how)});
  print("gradients", 4, Gradients{texture_of(levels, how)});
  SHOW(cudaFreeMipmappedArray(levels.res.mipmap.mipmap));

  cudaSurfaceObject_t surface;
  const cudaResourceDesc stored = counting({3, 2, 0}, cudaArraySurfaceLoadStore);
  cudaCreateSurfaceObject(&surface, &stored);
  print("clamped", 5, Clamped{surface});
  print("zeros", 5, Zeros{surface});
  cudaCreateSurfaceObject(&surface, &layered);
  print("written", 3, Rewritten{surface});
  float row[2];
  cudaMemcpy3DParms copy{layered.res.array.array, {0, 1, 1}};
  copy.dstPtr = {row, sizeof row, 2, 1};
  copy.extent = {2, 1, 1};
  copy.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3D(&copy));
  printf("%g %g\n", row[0], row[1]);
  SHOW(cudaMemcpy2DToArray(plane.res.array.array, 8, 0, values, 16, 16, 1, cudaMemcpyHostToDevice));
}

void refusals() {
  cudaArray_t array;
  const cudaChannelFormatDesc three{8, 8, 8, 0, cudaChannelFormatKindUnsigned};
  const cudaChannelFormatDesc words{32, 0, 0, 0, cudaChannelFormatKindUnsigned};
  SHOW(cudaMallocArray(&array, &three, 4, 4));
  SHOW(cudaMallocArray(&array, &words, 4, 1 << 20));
  SHOW(cudaMallocArray(&array, &words, 4, 4));
  cudaResourceDesc resource{};
  resource.res.array.array = array;
  cudaTextureObject_t texture;
  cudaTextureDesc how{};
  how.filterMode = cudaFilterModeLinear;
  SHOW(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
  how.readMode = cudaReadModeNormalizedFloat;
  SHOW(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
  SHOW(cudaCreateSurfaceObject(&texture, &resource));
}

// Each block leaves a piece of the heap, which another frees after the barrier.
__global__ void exchange(float* out, int** pieces) {
  if (threadIdx.x == 0) pieces[blockIdx.x] = new int(10 * blockIdx.x);
  cooperative_groups::this_grid().sync();
  if (threadIdx.x != 33) return;
  const int* const theirs = pieces[gridDim.x - 1 - blockIdx.x];
  out[blockIdx.x] = *theirs + (malloc(1 << 30) == nullptr);
  delete theirs;
}

void cooperation() {
  int** pieces;
  cudaMalloc(&pieces, 40 * sizeof *pieces);
  void* arguments[]{&results, &pieces};
  SHOW(cudaLaunchCooperativeKernel((void*)exchange, 1 << 20, 64, arguments));
  SHOW(cudaLaunchCooperativeKernel((void*)exchange, 40, 64, arguments));
  SHOW(cudaDeviceSynchronize());
  printf("%g %g %g\n", results[0], results[20], results[39]);
}

int main() {
  cudaMallocManaged(&results, 64 * sizeof(float));
  textures();
  refusals();
  cooperation();
  return 0;
}
