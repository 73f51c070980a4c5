// Prints what the runtime answers to right and wrong calls. calls.txt is an H200's output.
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

// Fetching the error also says that the program knows of it.
static void show(const char* call, cudaError_t status) {
  const cudaError_t last = cudaGetLastError();
  printf("%s: %s%s\n", call, cudaGetErrorName(status), last == status ? "" : ", not kept");
}
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) (__VA_ARGS__, show(#__VA_ARGS__, cudaPeekAtLastError()))

__device__ int counter = 5;
__constant__ int weights[4];
__managed__ int tally = 7;

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
__global__ void __launch_bounds__(64) bounded() {}
__global__ void weigh() { tally += counter += weights[2]; }
__global__ void greet(int number) { printf("kernel %d\n", number); }
__global__ void tiled(int* values) {
  __shared__ int tile[1000];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

static int first_of(const int* device) {
  int value = -1;
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

static void describe(const char* what, const void* pointer) {
  cudaPointerAttributes is{};
  const cudaError_t status = cudaPointerGetAttributes(&is, pointer);
  printf("%s: %s, type %d, device %d, on the device %d, on the host %d\n", what,
         cudaGetErrorName(status), is.type, is.device, is.devicePointer == pointer,
         is.hostPointer == pointer);
}

static void memory(int* device) {
  int host[64] = {3}, *pinned, *managed, *other;
  void* none = host;
  size_t pitch, size;
  SHOW(cudaMalloc(&none, 0));
  printf("null %d\n", none == nullptr);
  SHOW(cudaMalloc(&none, size_t{1} << 40));
  SHOW(cudaMalloc(static_cast<void**>(nullptr), 4));
  SHOW(cudaMallocManaged(&none, 0));
  SHOW(cudaMallocHost(&pinned, 256));
  SHOW(cudaMallocManaged(&managed, 256));
  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(host));
  SHOW(cudaFree(device + 1));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(host));
  SHOW(cudaMemcpy(device, host, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 4, static_cast<cudaMemcpyKind>(9)));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(device + 1, device, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device + 1, device, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(host + 1, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(pinned, device, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, pinned, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, managed, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device + 255, host, 8, cudaMemcpyDefault));
  SHOW(cudaMemcpy(pinned, device, 512, cudaMemcpyDefault));
  SHOW(cudaMemset(device, 0, 1025));
  SHOW(cudaMemset(host, 0, 4));
  describe("device", device + 1);
  describe("pinned", pinned);
  describe("managed", managed);
  describe("pageable", host);
  SHOW(cudaHostGetDevicePointer(&none, pinned, 0));
  SHOW(cudaHostGetDevicePointer(&none, host, 0));
  SHOW(cudaHostUnregister(host));

  int* own = static_cast<int*>(calloc(4096, sizeof(int)));
  SHOW(cudaHostRegister(own, 4096 * sizeof(int), cudaHostRegisterMapped));
  SHOW(cudaHostRegister(own, 4096 * sizeof(int), cudaHostRegisterMapped));
  SHOW(cudaHostGetDevicePointer(&other, own, 0));
  add<<<1, 1>>>(other + 2048, 9);
  SHOW(cudaDeviceSynchronize());
  printf("registered %d\n", own[2048]);
  SHOW(cudaHostUnregister(own));
  free(own);

  SHOW(cudaMallocPitch(&other, &pitch, 12, 3));
  SHOW(cudaMemset2D(other, pitch, 1, 12, 3));
  SHOW(cudaMemcpy2D(host, 16, other, pitch, 12, 3, cudaMemcpyDeviceToHost));
  printf("pitch %zu: %x %x\n", pitch, host[10], host[11]);
  SHOW(cudaMemcpy2D(host, 8, other, pitch, 12, 3, cudaMemcpyDeviceToHost));
  SHOW(cudaFree(other));

  cudaMemcpy3DParms box{};
  box.extent = make_cudaExtent(8, 2, 2);
  SHOW(cudaMalloc3D(&box.srcPtr, make_cudaExtent(16, 4, 4)));
  SHOW(cudaMemset3D(box.srcPtr, 2, make_cudaExtent(16, 4, 4)));
  box.srcPos = make_cudaPos(4, 1, 2);
  box.dstPtr = make_cudaPitchedPtr(host + 32, 8, 8, 3);
  box.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3D(&box));
  printf("box %x %x %x\n", host[35], host[36], host[41]);

  host[2] = 30;
  SHOW(cudaMemcpyToSymbol(weights, host, 16));
  SHOW(cudaMemcpyToSymbol(weights, host, 16, 4));
  SHOW(cudaMemcpyToSymbol(weights, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToSymbol(host, host, 4));
  SHOW(cudaGetSymbolSize(&size, weights));
  tally += 100;
  weigh<<<1, 1>>>();
  SHOW(cudaMemcpyFromSymbol(host, counter, 4));
  printf("symbols %zu %d %d\n", size, host[0], tally);

  SHOW(cudaMallocAsync(&other, 64, cudaStreamPerThread));
  SHOW(cudaMemsetAsync(other, 0, 64, cudaStreamPerThread));
  SHOW(cudaFreeAsync(other, cudaStreamPerThread));
  SHOW(cudaFree(managed));
  SHOW(cudaFreeHost(pinned));
}

static void launches(int* device) {
  LAUNCH(add<<<dim3(1, 65536), 1>>>(device, 1));
  LAUNCH(add<<<1, dim3(1, 1, 65)>>>(device, 1));
  LAUNCH(bounded<<<1, 128>>>());
  LAUNCH(tiled<<<1, 1, 46000>>>(device));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 230000));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  LAUNCH(tiled<<<1, 1, 100000>>>(device));
  SHOW(cudaLaunchKernel(reinterpret_cast<void*>(first_of), 1, 1, nullptr, 0, nullptr));

  cudaFuncAttributes is{};
  SHOW(cudaFuncGetAttributes(&is, tiled));
  printf("shared %zu + %d, threads %d, registers %d, PTX %d, binary %d\n", is.sharedSizeBytes,
         is.maxDynamicSharedSizeBytes, is.maxThreadsPerBlock, is.numRegs, is.ptxVersion,
         is.binaryVersion);
  int blocks = 0, threads = 0;
  for (const int shared : {0, 30000, 100001}) {
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 96, shared));
    printf("blocks %d\n", blocks);
  }
  SHOW(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded));
  printf("best %d x %d\n", blocks, threads);

  greet<<<1, 1>>>(1);
  printf("host 1\n");
  cudaDeviceSynchronize();
  printf("host 2\n");
}

static void streams(int* device) {
  cudaStream_t stream;
  cudaEvent_t start, stop, untimed;
  float time = 0;
  int least, greatest, *pinned;
  SHOW(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  SHOW(cudaStreamCreateWithFlags(&stream, 8));
  SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  SHOW(cudaStreamGetPriority(stream, &least));
  printf("priority %d of %d\n", least, greatest);
  SHOW(cudaStreamDestroy(nullptr));
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(start));
  SHOW(cudaEventElapsedTime(&time, start, stop));

  cudaMallocHost(&pinned, sizeof(int));
  *pinned = 1;
  cudaEventRecord(start, stream);
  add<<<1, 1, 0, stream>>>(pinned, 1);
  const cudaHostFn_t times_ten = [](void* value) { *static_cast<int*>(value) *= 10; };
  SHOW(cudaLaunchHostFunc(stream, times_ten, pinned));
  add<<<1, 1, 0, stream>>>(pinned, 3);
  cudaEventRecord(untimed, stream);
  cudaEventRecord(stop, stream);
  while (cudaEventQuery(stop) == cudaErrorNotReady) std::this_thread::yield();
  SHOW(cudaEventElapsedTime(&time, start, untimed));
  SHOW(cudaEventElapsedTime(&time, start, stop));
  printf("callback %d, time passed %d\n", *pinned, time > 0);

  cudaMemset(device, 0, 1024);
  std::vector<std::thread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([=] {
      for (int i = 0; i < 20; ++i) add<<<1, 1, 0, cudaStreamPerThread>>>(device + t, t + 1);
      cudaStreamSynchronize(cudaStreamPerThread);
    });
  }
  for (std::thread& thread : threads) thread.join();
  printf("threads %d %d\n", first_of(device), first_of(device + 3));
}

static void graphs(int* device) {
  cudaStream_t one, two;
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  size_t nodes = 0;
  void* more;
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  cudaEventCreate(&fork);
  cudaEventCreate(&join);
  cudaMemset(device, 0, 1024);
  SHOW(cudaStreamEndCapture(one, &graph));
  SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
  SHOW(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
  add<<<1, 2, 0, one>>>(device, 1);
  cudaEventRecord(fork, one);
  cudaStreamWaitEvent(two, fork);
  add<<<1, 1, 0, one>>>(device, 10);
  add<<<1, 1, 0, two>>>(device + 1, 100);
  cudaEventRecord(join, two);
  cudaStreamWaitEvent(one, join);
  cudaMemcpyAsync(device + 2, device + 1, 4, cudaMemcpyDeviceToDevice, one);
  SHOW(cudaStreamEndCapture(one, &graph));
  SHOW(cudaGraphGetNodes(graph, nullptr, &nodes));
  SHOW(cudaGraphInstantiate(&ready, graph));
  SHOW(cudaGraphDestroy(graph));
  printf("%zu nodes, before %d\n", nodes, first_of(device));
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(ready, i == 1 ? two : one);
  printf("after %d %d\n", first_of(device), first_of(device + 2));
  SHOW(cudaGraphExecDestroy(ready));

  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  SHOW(cudaStreamSynchronize(one));
  LAUNCH(add<<<1, 1, 0, one>>>(device, 1));
  SHOW(cudaStreamEndCapture(one, &graph));
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  SHOW(cudaMalloc(&more, 4));
  SHOW(cudaStreamEndCapture(one, &graph));
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  LAUNCH(add<<<1, 1>>>(device, 1));
  SHOW(cudaStreamEndCapture(one, &graph));
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, one);
  cudaStreamWaitEvent(two, fork);
  add<<<1, 1, 0, two>>>(device, 1);
  SHOW(cudaStreamEndCapture(one, &graph));

  int amount = 4;
  void* arguments[] = {&device, &amount};
  cudaKernelNodeParams kernel{reinterpret_cast<void*>(add), 1, 1, 0, arguments};
  const cudaMemsetParams fill{device, 0, 1000, 4, 2, 1};
  cudaGraphNode_t filled, added;
  SHOW(cudaGraphCreate(&graph, 0));
  SHOW(cudaGraphAddKernelNode(&added, graph, nullptr, 0, &kernel));
  SHOW(cudaGraphAddMemsetNode(&filled, graph, nullptr, 0, &fill));
  SHOW(cudaGraphAddDependencies(graph, &filled, &added, nullptr, 1));
  SHOW(cudaGraphInstantiate(&ready, graph));
  amount = 5;
  SHOW(cudaGraphExecKernelNodeSetParams(ready, added, &kernel));
  SHOW(cudaGraphLaunch(ready, one));
  printf("built %d\n", first_of(device));
}

static void card() {
  cudaDeviceProp is;
  int value = 0;
  size_t limit = 0;
  SHOW(cudaGetDeviceProperties(&is, 99));
  SHOW(cudaGetDeviceProperties(&is, 0));
  printf("%d.%d, %d SMs of %d threads and %zu bytes, blocks of %d x %d x %d and %zu bytes\n",
         is.major, is.minor, is.multiProcessorCount, is.maxThreadsPerMultiProcessor,
         is.sharedMemPerMultiprocessor, is.maxThreadsDim[0], is.maxThreadsDim[1],
         is.maxThreadsDim[2], is.sharedMemPerBlockOptin);
  printf("reserved %zu, pools %d\n", is.reservedSharedMemPerBlock, is.memoryPoolsSupported);
  SHOW(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(999), 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  for (int which = 0; which < 3; ++which) {
    cudaDeviceGetLimit(&limit, static_cast<cudaLimit>(which));
    printf("limit %zu\n", limit);
  }
  printf("%s; %s\n", cudaGetErrorString(cudaErrorInvalidValue),
         cudaGetErrorString(static_cast<cudaError_t>(998)));
}

int main() {
  int* device;
  cudaMalloc(&device, 1024);
  cudaMemset(device, 0, 1024);
  card();
  memory(device);
  launches(device);
  streams(device);
  graphs(device);
  SHOW(cudaDeviceReset());
  SHOW(cudaFree(device));
}
