// Short programs, each chosen by its name. With a second argument, a faulty one is cured.
#include <cooperative_groups.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace cases {

bool cured = false;

__global__ void put(int* to, int value) { to[threadIdx.x] = value; }
__global__ void increase(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x] + 1; }
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void count_with_host(int* total) { atomicAdd_system(total, 1); }
__global__ void insist(int value) { assert(value > 0); }
__global__ void greet() { printf("hello\n"); }

int* zeros(int count = 1) {
  int* values;
  cudaMalloc(&values, count * sizeof(int));
  cudaMemset(values, 0, count * sizeof(int));
  cudaDeviceSynchronize();
  return values;
}

int* managed(int count) {
  int* values;
  cudaMallocManaged(&values, count * sizeof(int));
  for (int i = 0; i < count; ++i) values[i] = i;
  return values;
}

cudaStream_t stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t made;
  cudaStreamCreateWithFlags(&made, flags);
  return made;
}

void non_blocking_stream() {
  int* values = zeros(2);
  put<<<1, 1>>>(values, 1);
  increase<<<1, 1, 0, stream(cured ? cudaStreamDefault : cudaStreamNonBlocking)>>>(values + 1,
                                                                                   values);
}

void event_too_early() {
  int* values = zeros(2);
  const cudaStream_t first = stream(), second = stream();
  cudaEvent_t event;
  cudaEventCreate(&event);
  put<<<1, 1, 0, first>>>(values, 1);
  cudaEventRecord(event, first);
  put<<<1, 1, 0, first>>>(values, 2);
  if (cured) cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
  increase<<<1, 1, 0, second>>>(values + 1, values);
}

void plain_beside_atomic() {
  int* total = zeros();
  count<<<1, 1, 0, stream()>>>(total);
  if (cured)
    count<<<1, 1, 0, stream()>>>(total);
  else
    put<<<1, 1, 0, stream()>>>(total, 1);
}

void overlapping_halves() {
  int* values = zeros(64);
  put<<<1, cured ? 32 : 33, 0, stream()>>>(values, 1);
  cudaMemsetAsync(values + 32, 0, 32 * sizeof(int), stream());
}

void graph_without_edge() {
  int *values = zeros(), one = 1;
  void* arguments[] = {&values, &one};
  const cudaKernelNodeParams launch{reinterpret_cast<void*>(put), 1, 1, 0, arguments};
  cudaGraph_t graph;
  cudaGraphNode_t first, second;
  cudaGraphExec_t ready;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&first, graph, nullptr, 0, &launch);
  cudaGraphAddKernelNode(&second, graph, &first, cured ? 1 : 0, &launch);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, nullptr);
}

void free_in_other_stream() {
  const cudaStream_t own = stream();
  int* values;
  cudaMallocAsync(&values, sizeof(int), own);
  cudaStreamSynchronize(own);
  put<<<1, 1, 0, own>>>(values, 1);
  cudaFreeAsync(values, cured ? own : stream());
}

void pinned_reused() {
  int* pinned;
  cudaMallocHost(&pinned, sizeof(int));
  *pinned = 1;
  cudaMemcpyAsync(zeros(), pinned, sizeof(int), cudaMemcpyHostToDevice);
  count<<<1, 1>>>(zeros());
  cudaMemcpyAsync(zeros(), pinned, sizeof(int), cudaMemcpyHostToDevice);
  printf("%d\n", *pinned);  // Both may read.
  if (cured) cudaStreamSynchronize(nullptr);
  *pinned = 2;
}

void after_neighbours() {
  volatile int* values = managed(64);
  put<<<1, 1>>>(const_cast<int*>(values) + 63, 1);
  for (int i = 0; i < (cured ? 63 : 64); ++i) values[i] = values[i] + 1;
}

void host_beside_atomic() {
  int* total = managed(1);
  count_with_host<<<1, 1>>>(total);
  if (cured)
    __atomic_fetch_add(total, __atomic_load_n(total, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
  else
    ++*total;
}

void small_signal_stack() {
  static char stack[1 << 14];
  const stack_t aside{stack, 0, sizeof stack};
  struct sigaction action {};
  action.sa_handler = [](int) { _exit(2); };
  action.sa_flags = SA_ONSTACK;
  sigaltstack(&aside, nullptr);
  sigaction(SIGSEGV, &action, nullptr);
  after_neighbours();
}

void system_call() {
  int* values = managed(64);
  put<<<1, 32>>>(values, 1);
  if (read(open("/dev/zero", O_RDONLY), values + (cured ? 32 : 31), 8) != 8) exit(2);
}

void other_stream_awaited() {
  int *first = managed(1), *second = managed(1);
  const cudaStream_t one = stream(), two = stream();
  put<<<1, 1, 0, one>>>(first, 1);
  put<<<1, 1, 0, two>>>(second, 2);
  cudaStreamSynchronize(cured ? two : one);
  printf("%d\n", *second);
}

void unset_managed() {
  int* total;
  cudaMallocManaged(&total, sizeof(int));
  if (cured) *total = 0;
  increase<<<1, 1>>>(managed(1), total);
}

// Bytes that nothing wrote may be copied, but not what is computed from them.
void unset_computed() {
  int *unset, *result = zeros(), back;
  cudaMalloc(&unset, sizeof(int));
  increase<<<1, 1>>>(result, unset);
  cudaMemcpy(&back, cured ? unset : result, sizeof back, cudaMemcpyDeviceToHost);
}

void use_after_free() {
  int* values = zeros();
  if (!cured) cudaFree(values);
  put<<<1, 1>>>(values, 1);
}

void copy_too_long() {
  int host[2] = {};
  count<<<1, 1>>>(zeros());
  cudaMemcpy(zeros(), host, sizeof host, cudaMemcpyHostToDevice);
  if (cured) cudaGetLastError();
}

void wrong_free() {
  int* pinned;
  cudaMallocHost(&pinned, sizeof(int));
  count<<<1, 1>>>(zeros());
  cured ? cudaFreeHost(pinned) : cudaFree(pinned);
}

void failed_assertion() {
  insist<<<1, 1>>>(cured);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  puts(cudaGetErrorName(cudaMemset(nullptr, 0, 0)));
}

// The program's handler gets its own faults, and none of the watch's.
void own_handler() {
  volatile int* values = managed(2);
  put<<<1, 1>>>(const_cast<int*>(values), 1);
  signal(SIGSEGV, [](int) { _exit(write(1, "handled\n", 8) != 8); });
  printf("%d\n", values[1]);
  fflush(stdout);
  *static_cast<volatile int*>(nullptr) = 0;
}

void callback_waits_for_host() {
  static std::atomic<bool> may_go;
  int *values = zeros(2), host = 5;
  cudaLaunchHostFunc(
      nullptr,
      [](void*) {
        while (!may_go) usleep(100);
      },
      nullptr);
  cudaMemcpyAsync(values, &host, sizeof host, cudaMemcpyHostToDevice);
  host = 0;
  increase<<<1, 1>>>(values + 1, values);
  puts(cudaGetErrorName(cudaStreamQuery(nullptr)));
  may_go = true;
  cudaMemcpy(&host, values + 1, sizeof host, cudaMemcpyDeviceToHost);
  printf("%d\n", host);
}

cudaResourceDesc array_of_ints() {
  const cudaChannelFormatDesc ints = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource{};
  cudaMallocArray(&resource.res.array.array, &ints, 4, 1, cudaArraySurfaceLoadStore);
  return resource;
}

__global__ void put_texels(cudaSurfaceObject_t to) { surf2Dwrite(1, to, threadIdx.x * 4, 0); }
__global__ void take_texels(int* to, cudaTextureObject_t from) {
  to[threadIdx.x] = tex2D<int>(from, threadIdx.x, 0) + 1;
}

// Writes `texels` of an array's four, calls `between`, and reads all four back through a texture.
void through_an_array(
    int texels, void (*between)(cudaArray_t) = [](cudaArray_t) {}, cudaStream_t writer = nullptr) {
  const cudaResourceDesc resource = array_of_ints();
  const cudaTextureDesc how{};
  cudaSurfaceObject_t surface;
  cudaTextureObject_t texture;
  cudaCreateSurfaceObject(&surface, &resource);
  cudaCreateTextureObject(&texture, &resource, &how, nullptr);
  int *values = zeros(4), host[4];
  put_texels<<<1, texels, 0, writer>>>(surface);
  between(resource.res.array.array);
  take_texels<<<1, 4>>>(values, texture);
  cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
}

void outside_a_surface() { through_an_array(cured ? 4 : 5); }
void unset_texel() { through_an_array(cured ? 4 : 3); }
void freed_array() {
  through_an_array(4, [](cudaArray_t array) { cudaFreeArray(cured ? nullptr : array); });
}
void texture_too_early() {
  through_an_array(
      4, [](cudaArray_t) {}, stream(cured ? cudaStreamDefault : cudaStreamNonBlocking));
}

__global__ void rotate(int* values, bool waits) {
  values[blockIdx.x] = 1;
  if (waits) cooperative_groups::this_grid().sync();
  values[2 + blockIdx.x] = values[1 - blockIdx.x];
}

void no_grid_barrier() {
  int* values = zeros(4);
  void* arguments[]{&values, &cured};
  cudaLaunchCooperativeKernel((void*)rotate, 2, 1, arguments);
}

void not_cooperative() {
  if (cured) return no_grid_barrier();
  rotate<<<2, 1>>>(zeros(4), true);
}

__global__ void use_heap(int index, int frees) {
  volatile int* const piece = static_cast<int*>(malloc(4 * sizeof(int)));
  piece[index] = 1;
  for (int i = 0; i < frees; ++i) free(const_cast<int*>(piece));
}

void past_a_malloc() { use_heap<<<1, 1>>>(cured ? 3 : 4, 1); }
void freed_twice() { use_heap<<<1, 1>>>(0, cured ? 1 : 2); }

void lost_print() { greet<<<1, 1>>>(); }

void not_simulated() {
  cudaIpcMemHandle_t handle;
  count<<<1, 1>>>(zeros());
  if (cudaIpcGetMemHandle(&handle, zeros()) != cudaSuccess) exit(1);
}

#define CASE(name) \
  { #name, name }
const std::map<std::string, void (*)()> all{
    CASE(non_blocking_stream), CASE(event_too_early),
    CASE(plain_beside_atomic), CASE(overlapping_halves),
    CASE(graph_without_edge),  CASE(free_in_other_stream),
    CASE(pinned_reused),       CASE(after_neighbours),
    CASE(small_signal_stack),  CASE(host_beside_atomic),
    CASE(system_call),         CASE(other_stream_awaited),
    CASE(unset_managed),       CASE(unset_computed),
    CASE(use_after_free),      CASE(copy_too_long),
    CASE(wrong_free),          CASE(failed_assertion),
    CASE(own_handler),         CASE(callback_waits_for_host),
    CASE(lost_print),          CASE(not_simulated),
    CASE(outside_a_surface),   CASE(unset_texel),
    CASE(freed_array),         CASE(texture_too_early),
    CASE(no_grid_barrier),     CASE(not_cooperative),
    CASE(past_a_malloc),       CASE(freed_twice)};

}  // namespace cases
