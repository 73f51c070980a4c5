// A missing pipeline barrier
//
// In a CUDA stream, each launch waits for the one before it. In Vulkan, dispatches may overlap,
// and what one writes need not be visible to the next, unless a pipeline barrier stands between
// them. Add one before the second dispatch: it is the compute shader's stage that must wait, to do
// a shader's reads.
#include "gpu.hpp"

int main(int argc, char** argv) {
  srand(argc > 1 ? atoi(argv[1]) : 1);
  const unsigned n = 8;
  const Gpu gpu = open_gpu();
  const Buffer x = make_buffer(gpu, n * sizeof(int));
  const Buffer y = make_buffer(gpu, n * sizeof(int));
  int before[n];
  for (unsigned i = 0; i < n; ++i) static_cast<int*>(x.mapped)[i] = before[i] = rand() % 100;

  const Pipeline square = make_pipeline(gpu, "square.spv", {x});
  const Pipeline reverse = make_pipeline(gpu, "reverse.spv", {x, y});
  const VkCommandBuffer commands = begin_commands(gpu);
  bind(commands, square);
  vkCmdDispatch(commands, 1, 1, 1);
  // BEGIN SOLUTION
  barrier_after_shader(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT);
  // END SOLUTION
  bind(commands, reverse);
  vkCmdDispatch(commands, 1, 1, 1);
  barrier_after_shader(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  submit(gpu, commands);
  check(vkQueueWaitIdle(gpu.queue));

  const int* after = static_cast<int*>(y.mapped);
  bool is_right = true;
  for (unsigned i = 0; i < n; ++i) {
    printf("%d ", after[i]);
    if (after[i] != before[n - 1 - i] * before[n - 1 - i]) is_right = false;
  }
  puts(is_right ? "right" : "WRONG");

  for (const Pipeline& pipeline : {square, reverse}) destroy(gpu, pipeline);
  for (const Buffer& buffer : {x, y}) destroy(gpu, buffer);
  destroy(gpu);
  return is_right ? 0 : 1;
}
