// Add a constant: the six steps of every GPU program
//
// Vulkan takes the same steps, and does none of them for you. The kernel is a shader, in a file of
// its own, add_constant.comp. Work is recorded as commands, and then submitted to a queue.
#include <cstring>
#include <vector>

#include "gpu.hpp"

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  const unsigned n = 10;
  const int constant = 100;
  const size_t bytes = n * sizeof(int);
  std::vector<int> before(n), after(n);
  for (int& value : before) value = rand() % 100;

  // 0. Open a GPU, which CUDA does by itself.
  const Gpu gpu = open_gpu();

  // 1. Allocate memory on the GPU.
  const Buffer x = make_buffer(gpu, bytes);

  // 2. Copy the input there.
  memcpy(x.mapped, before.data(), bytes);

  // 3. Launch one block of 32 threads. The host goes on at once.
  const int args[] = {constant, n};
  const Pipeline add_constant = make_pipeline(gpu, "add_constant.spv", {x}, sizeof args);
  const VkCommandBuffer commands = begin_commands(gpu);
  bind(commands, add_constant);
  vkCmdPushConstants(commands, add_constant.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof args,
                     args);
  vkCmdDispatch(commands, 1, 1, 1);
  barrier_after_shader(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  submit(gpu, commands);

  // 4. Wait for it, and copy the result back.
  check(vkQueueWaitIdle(gpu.queue));
  memcpy(after.data(), x.mapped, bytes);

  // 5. Check it against the CPU.
  bool is_right = true;
  for (unsigned i = 0; i < n; ++i) {
    printf("%d + %d = %d\n", before[i], constant, after[i]);
    if (after[i] != before[i] + constant) is_right = false;
  }
  puts(is_right ? "right" : "WRONG");

  // 6. Free the memory.
  destroy(gpu, add_constant);
  destroy(gpu, x);
  destroy(gpu);
  return is_right ? 0 : 1;
}
