#include "runtime/vulkan/command_buffer.hpp"

#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

struct CommandPool : ObjectOf<VkCommandPool> {
  Members buffers;
};

void create_command_pool(const VkCommandPoolCreateInfo* /*info*/, VkCommandPool* handle) {
  create<CommandPool>(handle);
}

void reset_command_pool(CommandPool& pool, VkCommandPoolResetFlags /*flags*/) {
  for (void* handle : pool.buffers.handles())
    get<CommandBuffer>(static_cast<VkCommandBuffer>(handle)).reset();
}

void allocate_command_buffers(const VkCommandBufferAllocateInfo* info, VkCommandBuffer* handles) {
  auto& pool = get<CommandPool>(info->commandPool);
  for (VkCommandBuffer& handle : std::span(handles, info->commandBufferCount))
    pool.buffers.add(create<CommandBuffer>(&handle).handle());
}

void free_command_buffers(CommandPool& pool, u32 count, const VkCommandBuffer* handles) {
  for (VkCommandBuffer handle : std::span(handles, count)) pool.buffers.remove(handle);
}

void begin_commands(CommandBuffer& commands, const VkCommandBufferBeginInfo* /*info*/) {
  commands.reset();
}
void reset_commands(CommandBuffer& commands, VkCommandBufferResetFlags /*flags*/) {
  commands.reset();
}
void end_commands(CommandBuffer& commands) { commands.end(); }

void execute_commands(CommandBuffer& commands, u32 count, const VkCommandBuffer* handles) {
  for (VkCommandBuffer handle : std::span(handles, count))
    commands.record(get<CommandBuffer>(handle).finished_steps());
  commands.bound = {};  // Vulkan leaves it undefined.
}

}  // namespace

void CommandBuffer::record(std::function<void(Queue&)> run, std::function<bool()> is_ready) {
  steps_.push_back(
      std::make_shared<Step>(Step{driver().call, std::move(run), std::move(is_ready)}));
}

void CommandBuffer::record(const Steps& steps) {
  steps_.insert(steps_.end(), steps.begin(), steps.end());
}

void CommandBuffer::reset() {
  steps_.clear();
  bound = {};
  has_ended_ = false;
}

const Steps& CommandBuffer::finished_steps() const {
  if (!has_ended_) throw InvalidCall("is given a command buffer that has not been ended");
  return steps_;
}

Entries command_buffer_entries() {
  return {LANEWISE_ENTRY(vkCreateCommandPool, create_command_pool),
          LANEWISE_ENTRY(vkDestroyCommandPool, destroy),
          LANEWISE_ENTRY(vkResetCommandPool, reset_command_pool),
          LANEWISE_ENTRY(vkTrimCommandPool, do_nothing),
          LANEWISE_ENTRY(vkAllocateCommandBuffers, allocate_command_buffers),
          LANEWISE_ENTRY(vkFreeCommandBuffers, free_command_buffers),
          LANEWISE_ENTRY(vkBeginCommandBuffer, begin_commands),
          LANEWISE_ENTRY(vkEndCommandBuffer, end_commands),
          LANEWISE_ENTRY(vkResetCommandBuffer, reset_commands),
          LANEWISE_ENTRY(vkCmdExecuteCommands, execute_commands),
          LANEWISE_ENTRY(vkCmdSetDeviceMask, do_nothing)};
}

}  // namespace lanewise::runtime::icd
