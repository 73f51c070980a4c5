// Sorts particles from far to near, as a renderer of splats does in each frame: float depths, each
// with its particle's index, in place, and with the count in a buffer. Usage: sort-library [COUNT]

#include <lanewise/primitives.h>
#include <stdio.h>
#include <stdlib.h>

static void fail(const char* what, const char* why) {
  fprintf(stderr, "sort-library: %s: %s\n", what, why);
  exit(1);
}

static void check(LwResult result, const char* call) {
  if (result != LW_SUCCESS) fail(call, lwDescribeResult(result));
}

#define VK(call) ((call) >= 0 ? (void)0 : fail(#call, "it failed"))

typedef struct Gpu {
  VkInstance instance;
  VkPhysicalDevice physical;
  uint32_t family;
  VkDevice device;
  LwLibrary library;
} Gpu;

typedef struct Buffer {
  VkBuffer handle;
  VkDeviceMemory memory;
} Buffer;

// Prefers a real GPU to a CPU driver.
static void choose_device(Gpu* gpu) {
  VkPhysicalDevice all[16];
  uint32_t count = 16;
  VK(vkEnumeratePhysicalDevices(gpu->instance, &count, all));
  if (count == 0) fail("Vulkan", "there is no device");
  VkPhysicalDeviceProperties properties = {.deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU};
  for (uint32_t i = 0; i < count && properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; ++i) {
    gpu->physical = all[i];
    vkGetPhysicalDeviceProperties(all[i], &properties);
  }
  printf("%s\n", properties.deviceName);

  VkQueueFamilyProperties families[16];
  count = 16;
  vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
  while (!(families[gpu->family].queueFlags & VK_QUEUE_COMPUTE_BIT)) ++gpu->family;
}

static Gpu open_gpu(void) {
  Gpu gpu = {0};
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                         .pApplicationInfo = &application};
  VK(vkCreateInstance(&instance, NULL, &gpu.instance));
  choose_device(&gpu);

  // 1. Ask what the library needs, and make the device with that.
  const LwTarget target = {vkGetInstanceProcAddr, gpu.instance, gpu.physical,
                           LW_PRIMITIVE_SORT_PAIRS_BIT};
  LwRequirements needs;
  const LwResult asked = lwGetRequirements(&target, &needs);
  if (asked == LW_ERROR_FEATURE_NOT_PRESENT) fail("the device lacks", needs.pMissing);
  check(asked, "lwGetRequirements");

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = gpu.family,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &needs.features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = needs.extensionCount,
                                     .ppEnabledExtensionNames = needs.extensionNames};
  VK(vkCreateDevice(gpu.physical, &device, NULL, &gpu.device));

  // 2. Make the library on it.
  const LwLibraryCreateInfo library = {
      .target = target, .device = gpu.device, .pDeviceCreateInfo = &device};
  check(lwCreateLibrary(&library, &gpu.library), "lwCreateLibrary");
  return gpu;
}

static Buffer make_buffer(const Gpu* gpu, VkDeviceSize size, VkMemoryPropertyFlags flags) {
  Buffer buffer;
  const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .size = size,
                                   .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                            VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                            VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VK(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) ||
         (memory.memoryTypes[type].propertyFlags & flags) != flags)
    ++type;
  const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                           type};
  VK(vkAllocateMemory(gpu->device, &allocation, NULL, &buffer.memory));
  VK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
  return buffer;
}

static void destroy_buffer(const Gpu* gpu, Buffer buffer) {
  vkDestroyBuffer(gpu->device, buffer.handle, NULL);
  vkFreeMemory(gpu->device, buffer.memory, NULL);
}

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to) {
  const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                  VK_ACCESS_MEMORY_WRITE_BIT,
                                  VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, NULL, 0, NULL);
}

// Copies `size` bytes from `host` to `local`, sorts there, copies them back, and waits.
static void run_sort(const Gpu* gpu, const LwSortInfo* sort, Buffer host, Buffer local,
                     VkDeviceSize size) {
  const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                             .queueFamilyIndex = gpu->family};
  VkCommandPool pool;
  VK(vkCreateCommandPool(gpu->device, &pool_info, NULL, &pool));
  const VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool,
                                           .commandBufferCount = 1};
  VkCommandBuffer commands;
  VK(vkAllocateCommandBuffers(gpu->device, &one, &commands));
  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  VK(vkBeginCommandBuffer(commands, &begin));

  // 4. Record the sort, between barriers of your own.
  const VkBufferCopy all = {.size = size};
  vkCmdCopyBuffer(commands, host.handle, local.handle, 1, &all);
  barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
  check(lwCmdSort(gpu->library, commands, sort), "lwCmdSort");
  barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
          VK_PIPELINE_STAGE_TRANSFER_BIT);
  vkCmdCopyBuffer(commands, local.handle, host.handle, 1, &all);
  barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT);
  VK(vkEndCommandBuffer(commands));

  VkQueue queue;
  vkGetDeviceQueue(gpu->device, gpu->family, 0, &queue);
  const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &commands};
  VK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  VK(vkQueueWaitIdle(queue));
  vkDestroyCommandPool(gpu->device, pool, NULL);
}

// Scattered over -512 to 512, with many ties.
static float depth_of(uint32_t particle) {
  return (float)(particle * 2654435761U >> 16) / 64 - 512;
}

// Each depth is its particle's, and each particle comes strictly after the one before.
static int is_far_to_near(const float* depths, const uint32_t* particles, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    if (particles[i] >= count || depths[i] != depth_of(particles[i])) return 0;
    if (i == 0 || depths[i - 1] > depths[i]) continue;
    if (depths[i - 1] < depths[i] || particles[i - 1] >= particles[i]) return 0;
  }
  return 1;
}

int main(int argc, char** argv) {
  char* rest = "";
  const long long asked = argc > 1 ? strtoll(argv[1], &rest, 10) : 50000;
  if (argc > 2 || *rest != '\0' || asked < 1 || asked > 1 << 28)
    fail("usage", "sort-library [COUNT], from 1 to 268435456");
  const uint32_t count = (uint32_t)asked;
  const uint32_t capacity = (count + 1023) / 1024 * 1024;  // which keeps the offsets aligned
  const Gpu gpu = open_gpu();

  // 3. Ask for the size of the scratch memory. Here it follows the depths, particles and count.
  VkDeviceSize scratch = 0;
  check(lwGetScratchSize(gpu.library, LW_PRIMITIVE_SORT_PAIRS_BIT, capacity, &scratch),
        "lwGetScratchSize");
  const VkDeviceSize array = capacity * sizeof(uint32_t);
  const VkDeviceSize data = 2 * array + 256;
  const Buffer local = make_buffer(&gpu, data + scratch, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  const Buffer host = make_buffer(
      &gpu, data, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);

  void* mapped = NULL;
  VK(vkMapMemory(gpu.device, host.memory, 0, data, 0, &mapped));
  float* depths = mapped;
  uint32_t* particles = (uint32_t*)mapped + capacity;
  for (uint32_t i = 0; i < count; ++i) {
    depths[i] = depth_of(i);
    particles[i] = i;
  }
  particles[capacity] = count;  // In a renderer, a shader that culls would write it.

  const VkDescriptorBufferInfo keys = {local.handle, 0, array};
  const VkDescriptorBufferInfo values = {local.handle, array, array};
  const LwSortInfo sort = {.count = {capacity, local.handle, 2 * array},
                           .keys = keys,
                           .sortedKeys = keys,
                           .values = values,
                           .sortedValues = values,
                           .scratch = {local.handle, data, scratch},
                           .keyType = LW_TYPE_FLOAT32,
                           .descending = VK_TRUE};
  run_sort(&gpu, &sort, host, local, data);
  if (!is_far_to_near(depths, particles, count)) fail("the result", "it is not sorted");
  printf("%u particles are sorted, from %g to %g\n", count, depths[0], depths[count - 1]);

  destroy_buffer(&gpu, host);
  destroy_buffer(&gpu, local);
  lwDestroyLibrary(gpu.library);
  vkDestroyDevice(gpu.device, NULL);
  vkDestroyInstance(gpu.instance, NULL);
  return 0;
}
