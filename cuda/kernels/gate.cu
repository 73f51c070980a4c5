// Holds the stream until the host has queued a whole sample behind it. Vulkan needs no twin: a
// command buffer is already recorded when its clock starts.

constexpr unsigned long long kLongestWaitNanoseconds = 20'000'000;

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void gate(const volatile unsigned* released, unsigned ticket) {
  const unsigned long long start = nanoseconds();
  while (static_cast<int>(*released - ticket) < 0 &&
         nanoseconds() - start < kLongestWaitNanoseconds) {
  }
}
