#pragma once

// Just enough Vulkan for the scenarios. Objects are left for the end of the process.

#include <volk.h>

#include <array>
#include <string>
#include <vector>

#include "common/data/element.hpp"
#include "common/error.hpp"
#include "vulkan/frontend/compiler.hpp"

namespace lanewise::scenario {

constexpr u32 kCount = 256;
constexpr u64 kBytes = kCount * sizeof(u32);

inline void must(VkResult result) {
  if (result != VK_SUCCESS) throw EnvironmentError("a call gave {}", int{result});
}

struct Array {
  VkBuffer buffer{};
  VkDeviceMemory memory{};
  u32* words = nullptr;  // if it is the host's
};

struct Kernel {
  VkDescriptorSetLayout set_layout{};
  VkPipelineLayout layout{};
  VkPipeline pipeline{};
};

struct Side {
  VkPipelineStageFlags stage;
  VkAccessFlags access;
};
constexpr Side kShaderRead{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT};
constexpr Side kShaderWrite{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT};
constexpr Side kTransferRead{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT};
constexpr Side kTransferWrite{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
constexpr Side kNothing{VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, 0};
constexpr Side kHostRead{VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};

struct Layout {
  u32 push_bytes = 8;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkDescriptorSetLayoutCreateFlags flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
  struct {
    std::string declaration;
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    u32 count = 0;
  } third;  // binding 2
};

struct Semaphores {
  VkSemaphore wait{};
  VkSemaphore signal{};
};

class Gpu {
 public:
  Gpu() {
    must(volkInitialize());
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0,
                                    &application};
    VkInstance instance{};
    must(vkCreateInstance(&info, nullptr, &instance));
    volkLoadInstance(instance);
    u32 count = 1;
    must(vkEnumeratePhysicalDevices(instance, &count, &physical));
    open_device();
    pool_ = make(vkCreateCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
    commands = begin();
  }

  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              const std::type_identity_t<Info>& info) const {
    Handle handle{};
    must(create(device, &info, nullptr, &handle));
    return handle;
  }

  [[nodiscard]] Array on_device() const { return array(0); }
  [[nodiscard]] Array on_host() const {
    Array made = array(1);
    must(vkMapMemory(device, made.memory, 0, kBytes, 0, reinterpret_cast<void**>(&made.words)));
    return made;
  }
  [[nodiscard]] Array iota() const {
    const Array made = on_host();
    for (u32 i = 0; i < kCount; ++i) made.words[i] = i;
    return made;
  }

  // `body` is line 5 of NAME.comp. It has the arrays x and y, the constants a and b, and the thread
  // i.
  [[nodiscard]] Kernel kernel(const std::string& name, const std::string& body,
                              const Layout& wanted = {}) const {
    const vulkan::Spirv code = vulkan::compile(
        {.source = {name + ".comp",
                    "#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                    "#extension GL_EXT_buffer_reference : require\n"
                    "#extension GL_EXT_buffer_reference_uvec2 : require\n"
                    "layout(buffer_reference) buffer Words { uint at[]; };"
                    "layout(local_size_x = 64) in; layout(push_constant) uniform P { uint a, b; };"
                    "layout(binding = 0) buffer X { uint x[]; };"
                    "layout(binding = 1) buffer Y { uint y[]; };\n" +
                        wanted.third.declaration +
                        "\n#line 4\nvoid main() { const uint i = gl_GlobalInvocationID.x;\n" +
                        body + "\n}\n"}});
    const std::array<VkDescriptorSetLayoutBinding, 3> bindings{
        {{0, wanted.type, 1, VK_SHADER_STAGE_COMPUTE_BIT},
         {1, wanted.type, 1, VK_SHADER_STAGE_COMPUTE_BIT},
         {2, wanted.third.type, wanted.third.count, VK_SHADER_STAGE_COMPUTE_BIT}}};
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, wanted.push_bytes};
    Kernel made;
    made.set_layout =
        make(vkCreateDescriptorSetLayout, {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           nullptr, wanted.flags, 3, bindings.data()});
    made.layout = make(vkCreatePipelineLayout, {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                nullptr, 0, 1, &made.set_layout, 1, &range});
    VkShaderModule module =
        make(vkCreateShaderModule, {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                    code.size() * sizeof(u32), code.data()});
    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, module, "main"},
        .layout = made.layout};
    must(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &made.pipeline));
    return made;
  }

  // A null array is left out.
  void bind(const Kernel& kernel, const Array& x, const Array& y, u64 x_bytes = kBytes) const {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline);
    const std::array<VkDescriptorBufferInfo, 2> ranges{
        {{x.buffer, 0, x_bytes}, {y.buffer, 0, kBytes}}};
    for (u32 binding = 0; binding < ranges.size(); ++binding) {
      if (ranges[binding].buffer == VK_NULL_HANDLE) continue;
      push_descriptor(kernel, {.dstBinding = binding,
                               .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                               .pBufferInfo = &ranges[binding]});
    }
  }

  void push_descriptor(const Kernel& kernel, VkWriteDescriptorSet write) const {
    write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    write.descriptorCount = 1;
    vkCmdPushDescriptorSetKHR(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1,
                              &write);
  }

  void push(const Kernel& kernel, const std::vector<u32>& words) const {
    vkCmdPushConstants(commands, kernel.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       static_cast<u32>(words.size() * sizeof(u32)), words.data());
  }

  void dispatch(u32 threads = kCount) const { vkCmdDispatch(commands, threads / 64, 1, 1); }
  void run(const Kernel& kernel, const Array& x, const Array& y) const {
    bind(kernel, x, y);
    dispatch();
  }

  void barrier(Side from, Side to) const {
    const VkMemoryBarrier info{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, from.access, to.access};
    vkCmdPipelineBarrier(commands, from.stage, to.stage, 0, 1, &info, 0, nullptr, 0, nullptr);
  }

  VkCommandBuffer begin(VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                           pool_, level, 1};
    VkCommandBuffer begun{};
    must(vkAllocateCommandBuffers(device, &info, &begun));
    const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    const VkCommandBufferBeginInfo start{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, 0,
                                         &nothing};
    must(vkBeginCommandBuffer(begun, &start));
    return begun;
  }

  // Submits what is recorded, and starts to record again. A timeline's value is 1.
  VkFence submit(u32 queue_index = 0, Semaphores semaphores = {}) {
    must(vkEndCommandBuffer(commands));
    const VkCommandBufferSubmitInfo recorded{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                             commands};
    const auto step = [](VkSemaphore semaphore) {
      return VkSemaphoreSubmitInfo{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, semaphore, 1,
                                   VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    };
    const VkSemaphoreSubmitInfo before = step(semaphores.wait);
    const VkSemaphoreSubmitInfo after = step(semaphores.signal);
    const VkSubmitInfo2 batch{VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                              nullptr,
                              0,
                              semaphores.wait == VK_NULL_HANDLE ? 0U : 1U,
                              &before,
                              1,
                              &recorded,
                              semaphores.signal == VK_NULL_HANDLE ? 0U : 1U,
                              &after};
    VkQueue queue{};
    vkGetDeviceQueue(device, 0, queue_index, &queue);
    VkFence fence = make(vkCreateFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    must(vkQueueSubmit2(queue, 1, &batch, fence));
    commands = begin();
    return fence;
  }

  void wait(VkFence fence) const { must(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX)); }

  void finish() {
    barrier({VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT}, kHostRead);
    wait(submit());
  }

  VkPhysicalDevice physical{};
  VkDevice device{};
  VkCommandBuffer commands{};

 private:
  void open_device() {
    const std::array priorities{1.0F, 1.0F};
    const VkDeviceQueueCreateInfo queues{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 2, priorities.data()};
    VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                         &v13};
    v13.synchronization2 = v12.timelineSemaphore = v12.bufferDeviceAddress = VK_TRUE;
    const VkPhysicalDeviceFeatures features{.shaderStorageBufferArrayDynamicIndexing = VK_TRUE};
    const char* const extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  &v12,
                                  0,
                                  1,
                                  &queues,
                                  0,
                                  nullptr,
                                  1,
                                  &extension,
                                  &features};
    must(vkCreateDevice(physical, &info, nullptr, &device));
  }

  [[nodiscard]] Array array(u32 memory_type) const {
    constexpr VkBufferUsageFlags kUses =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
        VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const Array made{
        make(vkCreateBuffer, {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, kBytes, kUses}),
        make(vkAllocateMemory,
             {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, kBytes, memory_type})};
    must(vkBindBufferMemory(device, made.buffer, made.memory, 0));
    return made;
  }

  VkCommandPool pool_{};
};

}  // namespace lanewise::scenario
