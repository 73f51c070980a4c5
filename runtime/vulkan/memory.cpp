#include "runtime/vulkan/memory.hpp"

#include "runtime/vulkan/device.hpp"
#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

VkResult allocate_memory(const VkMemoryAllocateInfo* info, VkDeviceMemory* handle) {
  static u64 allocations = 0;
  const u64 size = info->allocationSize;
  if (info->memoryTypeIndex >= kMemory.memoryTypeCount || size == 0)
    throw InvalidCall("asks for {} bytes of memory type {}", size, info->memoryTypeIndex);
  if (size > device_properties().v11.maxMemoryAllocationSize) return VK_ERROR_OUT_OF_DEVICE_MEMORY;

  const bool is_mappable =
      (kMemory.memoryTypes[info->memoryTypeIndex].propertyFlags & kHostMemory) != 0;
  const std::string name = fmt::format("allocation {}", ++allocations);
  const sim::Address address =
      is_mappable ? driver().mapped.allocate(name, size) : driver().memory().allocate({name, size});
  auto& memory = create<DeviceMemory>(handle);
  memory.range = {address, size};
  if (!is_mappable) return VK_SUCCESS;
  const SharedPages& pages = driver().mapped.pages(address);
  memory.host = pages.for_program();
  driver().hazards.watch({address, pages.size()}, memory.host);
  return VK_SUCCESS;
}

void free_memory(VkDeviceMemory handle) {
  if (handle == VK_NULL_HANDLE) return;
  const auto& memory = get<DeviceMemory>(handle);
  driver().hazards.forget(memory.range, memory.host);
  if (memory.host != nullptr) {
    driver().mapped.free(memory.range.address);
  } else {
    driver().memory().free(memory.range.address);
  }
  destroy(handle);
}

void map_memory(DeviceMemory& memory, u64 offset, u64 size, VkMemoryMapFlags /*flags*/,
                void** bytes) {
  if (memory.host == nullptr) throw InvalidCall("is given memory that is not HOST_VISIBLE");
  const u64 all = memory.range.size;
  if (offset >= all || (size != VK_WHOLE_SIZE && size > all - offset))
    throw InvalidCall("maps past the end of an allocation of {} bytes", all);
  *bytes = memory.host + offset;
}

void create_buffer(const VkBufferCreateInfo* info, VkBuffer* handle) {
  create<BufferObject>(handle).size = info->size;
}

void get_needs(BufferObject& buffer, VkMemoryRequirements* needs) {
  *needs = memory_needs(buffer.size);
}
void get_needs2(const VkBufferMemoryRequirementsInfo2* info, VkMemoryRequirements2* needs) {
  answer_needs(get<BufferObject>(info->buffer).size, needs);
}
void get_needs_ahead(const VkDeviceBufferMemoryRequirements* info, VkMemoryRequirements2* needs) {
  answer_needs(info->pCreateInfo->size, needs);
}

void bind_memory(BufferObject& buffer, DeviceMemory& memory, u64 offset) {
  const u64 all = memory.range.size;
  if (offset > all || buffer.size > all - offset) {
    driver().report(FindingKind::invalid_call,
                    fmt::format("puts a buffer of {} bytes at byte {} of an allocation of {}",
                                buffer.size, offset, all));
    offset = std::min(offset, all);
    buffer.size = all - offset;
  }
  buffer.address = memory.range.address + offset;
}

void bind_memory2(u32 count, const VkBindBufferMemoryInfo* infos) {
  for (const VkBindBufferMemoryInfo& info : std::span(infos, count))
    bind_memory(get<BufferObject>(info.buffer), get<DeviceMemory>(info.memory), info.memoryOffset);
}

VkDeviceAddress get_address(const VkBufferDeviceAddressInfo* info) {
  return get<BufferObject>(info->buffer).part(0, VK_WHOLE_SIZE).address;
}

}  // namespace

// The size is not rounded up, so that an access by address that passes a buffer's end is seen.
VkMemoryRequirements memory_needs(u64 size) {
  return {size, 256, (1U << kMemory.memoryTypeCount) - 1};
}

void answer_needs(u64 size, VkMemoryRequirements2* needs) {
  needs->memoryRequirements = memory_needs(size);
  if (auto* dedicated = chained_output<VkMemoryDedicatedRequirements>(
          needs->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS)) {
    *dedicated = {dedicated->sType, dedicated->pNext};
  }
}

sim::Range BufferObject::part(u64 offset, u64 bytes) const {
  if (address == 0) throw InvalidCall("is given a buffer that has no memory bound to it");
  const u64 start = std::min(offset, size);
  if (offset > size || (bytes != VK_WHOLE_SIZE && bytes > size - start)) {
    driver().report(
        FindingKind::invalid_call,
        fmt::format("is given {} from byte {} of a buffer of {} bytes",
                    bytes == VK_WHOLE_SIZE ? "all" : fmt::format("{} bytes", bytes), offset, size));
  }
  return {address + start, std::min(bytes, size - start)};
}

void require_live(sim::Range range) {
  if (driver().memory().holding(range) == nullptr)
    throw InvalidCall("runs after the memory of its buffer was freed");
}

Entries memory_entries() {
  return {LANEWISE_ENTRY(vkAllocateMemory, allocate_memory),
          LANEWISE_ENTRY(vkFreeMemory, free_memory), LANEWISE_ENTRY(vkMapMemory, map_memory),
          // All memory that can be mapped is coherent, and stays where it is.
          LANEWISE_ENTRY(vkUnmapMemory, do_nothing),
          LANEWISE_ENTRY(vkFlushMappedMemoryRanges, do_nothing),
          LANEWISE_ENTRY(vkInvalidateMappedMemoryRanges, do_nothing),
          LANEWISE_ENTRY(vkCreateBuffer, create_buffer), LANEWISE_ENTRY(vkDestroyBuffer, destroy),
          LANEWISE_ENTRY(vkGetBufferMemoryRequirements, get_needs),
          LANEWISE_ENTRY(vkGetBufferMemoryRequirements2, get_needs2),
          LANEWISE_ENTRY(vkGetDeviceBufferMemoryRequirements, get_needs_ahead),
          LANEWISE_ENTRY(vkBindBufferMemory, bind_memory),
          LANEWISE_ENTRY(vkBindBufferMemory2, bind_memory2),
          LANEWISE_ENTRY(vkGetBufferDeviceAddress, get_address)};
}

}  // namespace lanewise::runtime::icd
