#include "runtime/vulkan/command_buffer.hpp"
#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

template <class Region>
void record_copy(CommandBuffer& commands, const BufferObject& source, const BufferObject& target,
                 std::span<const Region> regions) {
  std::vector<std::pair<sim::Range, sim::Range>> moves;
  for (const Region& region : regions) {
    sim::Range from = source.part(region.srcOffset, region.size);
    sim::Range to = target.part(region.dstOffset, region.size);
    from.size = to.size = std::min(from.size, to.size);
    moves.emplace_back(from, to);
  }
  commands.record([moves = std::move(moves)](Queue& queue) {
    std::vector<Use> uses{{kCopyRead, {.writes = false}}, {kCopyWrite, {.writes = true}}};
    for (const auto& [from, to] : moves) {
      require_live(from);
      require_live(to);
      if (from.size == 0) continue;
      driver().memory().copy(to.address, from);
      uses[0].touched.bytes.add(from.address, from.address + from.size);
      uses[1].touched.bytes.add(to.address, to.address + to.size);
    }
    queue.touch({std::string(driver().call)}, std::move(uses));
  });
}

void copy_buffer(CommandBuffer& commands, BufferObject& source, BufferObject& target, u32 count,
                 const VkBufferCopy* regions) {
  record_copy(commands, source, target, std::span(regions, count));
}

void copy_buffer2(CommandBuffer& commands, const VkCopyBufferInfo2* info) {
  record_copy(commands, get<BufferObject>(info->srcBuffer), get<BufferObject>(info->dstBuffer),
              std::span(info->pRegions, info->regionCount));
}

void fill_words(sim::Range range, u32 word) {
  constexpr u32 kEachByte = 0x01010101;
  if (word % kEachByte == 0) return driver().memory().fill(range, static_cast<std::byte>(word));
  constexpr u64 kChunkWords = 4096;
  const std::vector<u32> chunk(std::min(kChunkWords, range.size / sizeof word), word);
  const auto bytes = std::as_bytes(std::span(chunk));
  for (u64 done = 0; done < range.size; done += bytes.size())
    driver().memory().write(range.address + done,
                            bytes.first(std::min(bytes.size(), range.size - done)));
}

void fill_buffer(CommandBuffer& commands, BufferObject& buffer, u64 offset, u64 size, u32 word) {
  sim::Range range = buffer.part(offset, size);
  range.size -= range.size % sizeof word;
  commands.record([=](Queue& queue) {
    require_live(range);
    fill_words(range, word);
    queue.touch({"vkCmdFillBuffer"}, {{kClearWrite, touching(range, true)}});
  });
}

// It is listed among the clears and works as a copy, so either stage will do.
void update_buffer(CommandBuffer& commands, BufferObject& buffer, u64 offset, u64 size,
                   const void* data) {
  constexpr Scope kUpdate{kClearWrite.stages | kCopyWrite.stages, kCopyWrite.accesses};
  const sim::Range range = buffer.part(offset, size);
  const auto* const first = static_cast<const std::byte*>(data);
  commands.record([=, bytes = Bytes(first, first + range.size)](Queue& queue) {
    require_live(range);
    driver().memory().write(range.address, bytes);
    queue.touch({"vkCmdUpdateBuffer"}, {{kUpdate, touching(range, true)}});
  });
}

}  // namespace

Entries transfer_entries() {
  return {LANEWISE_ENTRY(vkCmdCopyBuffer, copy_buffer),
          LANEWISE_ENTRY(vkCmdCopyBuffer2, copy_buffer2),
          LANEWISE_ENTRY(vkCmdFillBuffer, fill_buffer),
          LANEWISE_ENTRY(vkCmdUpdateBuffer, update_buffer)};
}

}  // namespace lanewise::runtime::icd
