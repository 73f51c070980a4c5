// Samples one small image in several ways, and writes each result through a surface.
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(status));
  exit(2);
}

constexpr int kWidth = 16, kHeight = 8;
constexpr size_t kRowBytes = kWidth * sizeof(float);

// Reads each texel's centre moved by `shift`; `scale` turns that into the texture's coordinates.
__global__ void resample(cudaTextureObject_t source, cudaSurfaceObject_t target, float2 shift,
                         float2 scale) {
  int x = threadIdx.x, y = threadIdx.y;
  float value =
      tex2D<float>(source, (x + 0.5f + shift.x) * scale.x, (y + 0.5f + shift.y) * scale.y);
  surf2Dwrite(value, target, x * sizeof(float), y);
}

__global__ void fillRows(float* rows, size_t pitch) {
  int x = threadIdx.x, y = threadIdx.y;
  float* row = reinterpret_cast<float*>(reinterpret_cast<char*>(rows) + y * pitch);
  row[x] = 8 * (x * x + 20 * y + 1);
}

static float texel(int x, int y) { return 8 * (x * x + 20 * y + 1); }
static float clamped(int x, int y) {
  return texel(std::clamp(x, 0, kWidth - 1), std::clamp(y, 0, kHeight - 1));
}

struct Target {
  cudaArray_t array;
  cudaSurfaceObject_t surface;
};

template <class Expected>
static int tryMode(const char* name, const cudaResourceDesc& source, const Target& target,
                   cudaTextureFilterMode filter, cudaTextureAddressMode edge, float2 shift,
                   Expected expected) {
  cudaTextureDesc how = {};
  how.filterMode = filter;
  how.addressMode[0] = how.addressMode[1] = edge;
  how.readMode = cudaReadModeElementType;
  how.normalizedCoords = edge != cudaAddressModeClamp;
  float2 scale =
      how.normalizedCoords ? make_float2(1.0f / kWidth, 1.0f / kHeight) : make_float2(1, 1);

  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &source, &how, nullptr));
  resample<<<1, dim3(kWidth, kHeight)>>>(texture, target.surface, shift, scale);
  CHECK(cudaGetLastError());
  float result[kHeight][kWidth];
  CHECK(cudaMemcpy2DFromArray(result, kRowBytes, target.array, 0, 0, kRowBytes, kHeight,
                              cudaMemcpyDeviceToHost));
  CHECK(cudaDestroyTextureObject(texture));

  int sum = 0, wrong = 0;
  for (int y = 0; y < kHeight; y++) {
    for (int x = 0; x < kWidth; x++) {
      sum += (int)result[y][x];
      wrong += result[y][x] != expected(x, y);
    }
  }
  printf("%s: sum %d, wrong %d\n", name, sum, wrong);
  return wrong;
}

int main() {
  float image[kHeight][kWidth];
  for (int y = 0; y < kHeight; y++)
    for (int x = 0; x < kWidth; x++) image[y][x] = texel(x, y);
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();

  cudaArray_t array;
  CHECK(cudaMallocArray(&array, &format, kWidth, kHeight));
  CHECK(cudaMemcpy2DToArray(array, 0, 0, image, kRowBytes, kRowBytes, kHeight,
                            cudaMemcpyHostToDevice));
  cudaResourceDesc fromArray = {};
  fromArray.resType = cudaResourceTypeArray;
  fromArray.res.array.array = array;

  float* rows;
  size_t pitch;
  CHECK(cudaMallocPitch(&rows, &pitch, kRowBytes, kHeight));
  fillRows<<<1, dim3(kWidth, kHeight)>>>(rows, pitch);
  CHECK(cudaGetLastError());
  cudaResourceDesc fromRows = {};
  fromRows.resType = cudaResourceTypePitch2D;
  fromRows.res.pitch2D = {rows, format, kWidth, kHeight, pitch};

  Target target;
  CHECK(cudaMallocArray(&target.array, &format, kWidth, kHeight, cudaArraySurfaceLoadStore));
  cudaResourceDesc toArray = {};
  toArray.resType = cudaResourceTypeArray;
  toArray.res.array.array = target.array;
  CHECK(cudaCreateSurfaceObject(&target.surface, &toArray));

  int wrong = 0;
  wrong += tryMode("clamp", fromArray, target, cudaFilterModePoint, cudaAddressModeClamp, {3, -2},
                   [](int x, int y) { return clamped(x + 3, y - 2); });
  wrong +=
      tryMode("border", fromArray, target, cudaFilterModePoint, cudaAddressModeBorder, {3, -2},
              [](int x, int y) { return x + 3 < kWidth && y >= 2 ? texel(x + 3, y - 2) : 0.0f; });
  wrong +=
      tryMode("wrap", fromArray, target, cudaFilterModePoint, cudaAddressModeWrap, {3, -2},
              [](int x, int y) { return texel((x + 3) % kWidth, (y - 2 + kHeight) % kHeight); });
  wrong += tryMode("linear", fromArray, target, cudaFilterModeLinear, cudaAddressModeClamp,
                   {0.25f, 0.5f}, [](int x, int y) {
                     float left = clamped(x, y) + clamped(x, y + 1);
                     float right = clamped(x + 1, y) + clamped(x + 1, y + 1);
                     return (3 * left + right) / 8;
                   });
  wrong += tryMode("pitched", fromRows, target, cudaFilterModePoint, cudaAddressModeClamp, {-1, 1},
                   [](int x, int y) { return clamped(x - 1, y + 1); });

  CHECK(cudaDestroySurfaceObject(target.surface));
  CHECK(cudaFreeArray(target.array));
  CHECK(cudaFreeArray(array));
  CHECK(cudaFree(rows));
  return wrong != 0;
}
