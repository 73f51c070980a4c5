// The steps of a Vulkan program that CUDA takes for you. Each call is given a struct, whose first
// member says which struct it is.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

[[noreturn]] inline void fail(const char* why) {
  fprintf(stderr, "Vulkan: %s\n", why);
  exit(1);
}

inline void check(VkResult result) {
  if (result == VK_SUCCESS) return;
  fprintf(stderr, "Vulkan: error %d\n", result);
  exit(1);
}

// Step 0. A device is our connection to one GPU, and its queue takes our work.
struct Gpu {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkDevice device;
  VkQueue queue;
  VkCommandPool pool;
};

inline uint32_t family_that_computes(VkPhysicalDevice physical) {
  VkQueueFamilyProperties families[16];
  uint32_t count = 16;
  vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
  for (uint32_t i = 0; i < count; ++i) {
    if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) return i;
  }
  fail("the GPU has no queue for compute shaders");
}

inline Gpu open_gpu() {
  Gpu gpu{};
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  application.apiVersion = VK_API_VERSION_1_1;
  VkInstanceCreateInfo instance{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  instance.pApplicationInfo = &application;
  check(vkCreateInstance(&instance, nullptr, &gpu.instance));
  uint32_t count = 1;
  if (vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical) < 0 || count == 0)
    fail("there is no GPU");

  const float priority = 1;
  VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO};
  queue.queueFamilyIndex = family_that_computes(gpu.physical);
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  VkDeviceCreateInfo device{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};
  device.queueCreateInfoCount = 1;
  device.pQueueCreateInfos = &queue;
  check(vkCreateDevice(gpu.physical, &device, nullptr, &gpu.device));
  vkGetDeviceQueue(gpu.device, queue.queueFamilyIndex, 0, &gpu.queue);

  VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  pool.queueFamilyIndex = queue.queueFamilyIndex;
  check(vkCreateCommandPool(gpu.device, &pool, nullptr, &gpu.pool));
  return gpu;
}

// Step 1. A buffer and its memory are made apart. This kind of memory the host can reach through a
// pointer, which is simple. A real program keeps large data in the GPU's own kind, which is faster.
struct Buffer {
  VkBuffer handle;
  VkDeviceMemory memory;
  void* mapped;
};

inline uint32_t memory_for_the_host(const Gpu& gpu, uint32_t allowed) {
  const uint32_t wanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(gpu.physical, &kinds);
  for (uint32_t i = 0; i < kinds.memoryTypeCount; ++i) {
    if ((allowed >> i & 1) && (kinds.memoryTypes[i].propertyFlags & wanted) == wanted) return i;
  }
  fail("the GPU has no memory that the host can reach");
}

inline Buffer make_buffer(const Gpu& gpu, size_t bytes) {
  Buffer made{};
  VkBufferCreateInfo buffer{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO};
  buffer.size = bytes;
  buffer.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  check(vkCreateBuffer(gpu.device, &buffer, nullptr, &made.handle));

  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(gpu.device, made.handle, &needs);
  VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO};
  memory.allocationSize = needs.size;
  memory.memoryTypeIndex = memory_for_the_host(gpu, needs.memoryTypeBits);
  check(vkAllocateMemory(gpu.device, &memory, nullptr, &made.memory));
  check(vkBindBufferMemory(gpu.device, made.handle, made.memory, 0));
  check(vkMapMemory(gpu.device, made.memory, 0, VK_WHOLE_SIZE, 0, &made.mapped));
  return made;
}

// Step 3. A pipeline is a shader that is ready to run. Its layout stands for a kernel's parameters:
// bindings, which are numbered slots for buffers, and push constants, which are a few plain bytes.
// A descriptor set says which buffer is in each slot.
struct Pipeline {
  VkDescriptorSetLayout bindings;
  VkPipelineLayout layout;
  VkPipeline handle;
  VkDescriptorPool pool;
  VkDescriptorSet set;
};

inline VkShaderModule load_shader(const Gpu& gpu, const char* path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("a .spv is missing; compile the shaders with glslc");
  const std::vector<char> code(std::istreambuf_iterator<char>(file), {});
  VkShaderModuleCreateInfo shader{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
  shader.codeSize = code.size();
  shader.pCode = reinterpret_cast<const uint32_t*>(code.data());
  VkShaderModule made;
  check(vkCreateShaderModule(gpu.device, &shader, nullptr, &made));
  return made;
}

inline void plug_in(const Gpu& gpu, const std::vector<Buffer>& buffers, Pipeline& made) {
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, uint32_t(buffers.size())};
  VkDescriptorPoolCreateInfo pool{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO};
  pool.maxSets = 1;
  pool.poolSizeCount = 1;
  pool.pPoolSizes = &size;
  check(vkCreateDescriptorPool(gpu.device, &pool, nullptr, &made.pool));
  VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO};
  set.descriptorPool = made.pool;
  set.descriptorSetCount = 1;
  set.pSetLayouts = &made.bindings;
  check(vkAllocateDescriptorSets(gpu.device, &set, &made.set));

  for (uint32_t slot = 0; slot < buffers.size(); ++slot) {
    const VkDescriptorBufferInfo whole{buffers[slot].handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET};
    write.dstSet = made.set;
    write.dstBinding = slot;
    write.descriptorCount = 1;
    write.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    write.pBufferInfo = &whole;
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
  }
}

inline Pipeline make_pipeline(const Gpu& gpu, const char* path, const std::vector<Buffer>& buffers,
                              uint32_t push_bytes = 0) {
  Pipeline made{};
  std::vector<VkDescriptorSetLayoutBinding> slots;
  for (uint32_t slot = 0; slot < buffers.size(); ++slot)
    slots.push_back({slot, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  VkDescriptorSetLayoutCreateInfo bindings{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO};
  bindings.bindingCount = uint32_t(slots.size());
  bindings.pBindings = slots.data();
  check(vkCreateDescriptorSetLayout(gpu.device, &bindings, nullptr, &made.bindings));

  const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes};
  VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
  layout.setLayoutCount = 1;
  layout.pSetLayouts = &made.bindings;
  layout.pushConstantRangeCount = push_bytes > 0 ? 1 : 0;
  layout.pPushConstantRanges = &push;
  check(vkCreatePipelineLayout(gpu.device, &layout, nullptr, &made.layout));

  VkComputePipelineCreateInfo pipeline{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO};
  pipeline.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  pipeline.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  pipeline.stage.module = load_shader(gpu, path);
  pipeline.stage.pName = "main";
  pipeline.layout = made.layout;
  check(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &pipeline, nullptr, &made.handle));
  vkDestroyShaderModule(gpu.device, pipeline.stage.module, nullptr);
  plug_in(gpu, buffers, made);
  return made;
}

// Each vkCmd... call only adds to a list of commands. Nothing runs until that is submitted.
inline VkCommandBuffer begin_commands(const Gpu& gpu) {
  VkCommandBufferAllocateInfo wanted{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO};
  wanted.commandPool = gpu.pool;
  wanted.commandBufferCount = 1;
  VkCommandBuffer commands;
  check(vkAllocateCommandBuffers(gpu.device, &wanted, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin));
  return commands;
}

inline void bind(VkCommandBuffer commands, const Pipeline& pipeline) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1,
                          &pipeline.set, 0, nullptr);
}

// Commands may overlap. A pipeline barrier says who must wait for what the shaders before it wrote.
inline void barrier_after_shader(VkCommandBuffer commands, VkPipelineStageFlags who,
                                 VkAccessFlags to_do_what) {
  VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER};
  barrier.srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT;
  barrier.dstAccessMask = to_do_what;
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, who, 0, 1, &barrier, 0,
                       nullptr, 0, nullptr);
}

inline void submit(const Gpu& gpu, VkCommandBuffer commands) {
  check(vkEndCommandBuffer(commands));
  VkSubmitInfo work{VK_STRUCTURE_TYPE_SUBMIT_INFO};
  work.commandBufferCount = 1;
  work.pCommandBuffers = &commands;
  check(vkQueueSubmit(gpu.queue, 1, &work, VK_NULL_HANDLE));
}

// Step 6.
inline void destroy(const Gpu& gpu, const Pipeline& pipeline) {
  vkDestroyDescriptorPool(gpu.device, pipeline.pool, nullptr);
  vkDestroyPipeline(gpu.device, pipeline.handle, nullptr);
  vkDestroyPipelineLayout(gpu.device, pipeline.layout, nullptr);
  vkDestroyDescriptorSetLayout(gpu.device, pipeline.bindings, nullptr);
}

inline void destroy(const Gpu& gpu, const Buffer& buffer) {
  vkDestroyBuffer(gpu.device, buffer.handle, nullptr);
  vkFreeMemory(gpu.device, buffer.memory, nullptr);
}

inline void destroy(const Gpu& gpu) {
  vkDestroyCommandPool(gpu.device, gpu.pool, nullptr);
  vkDestroyDevice(gpu.device, nullptr);
  vkDestroyInstance(gpu.instance, nullptr);
}
