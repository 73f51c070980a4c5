// Timestamps, which are the only queries of a device that does not draw.

#include "runtime/vulkan/command_buffer.hpp"
#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

using Timestamps = std::span<std::optional<u64>>;

struct QueryPool : ObjectOf<VkQueryPool> {
  std::vector<std::optional<u64>> times;

  Timestamps some(u32 first, u32 count) {
    if (u64{first} + count > times.size())
      throw InvalidCall("goes past the end of a pool of {} queries", times.size());
    return Timestamps(times).subspan(first, count);
  }
};

void create_query_pool(const VkQueryPoolCreateInfo* info, VkQueryPool* handle) {
  if (info->queryType != VK_QUERY_TYPE_TIMESTAMP)
    throw Unsupported("queries other than timestamps are not simulated");
  create<QueryPool>(handle).times.resize(info->queryCount);
}

void reset_queries(QueryPool& pool, u32 first, u32 count) {
  std::ranges::fill(pool.some(first, count), std::nullopt);
}

void record_reset_queries(CommandBuffer& commands, QueryPool& given, u32 first, u32 count) {
  commands.record(
      [=, pool = share(given)](Queue& /*queue*/) { reset_queries(*pool, first, count); });
}

void record_timestamp(CommandBuffer& commands, Stages /*stage*/, QueryPool& given, u32 query) {
  commands.record([=, pool = share(given)](Queue& /*queue*/) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    pool->some(query, 1).front() = now.count();
  });
}

bool are_ready(Timestamps times) { return std::ranges::count(times, std::optional<u64>()) == 0; }

// Gives `store` each number's bytes, and their offset.
void lay_out(Timestamps times, u64 stride, VkQueryResultFlags flags,
             const std::function<void(u64, std::span<const std::byte>)>& store) {
  driver().simulation.note_timing();
  const u64 size = (flags & VK_QUERY_RESULT_64_BIT) != 0 ? sizeof(u64) : sizeof(u32);
  const auto put = [&](u64 offset, u64 number) {
    store(offset, std::as_bytes(std::span(&number, 1)).first(size));
  };
  for (u64 i = 0; i < times.size(); ++i) {
    const std::optional<u64>& time = times[i];
    if (time) put(i * stride, *time);
    if ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0) put(i * stride + size, time ? 1 : 0);
  }
}

VkResult get_query_results(QueryPool& pool, u32 first, u32 count, std::size_t size, void* data,
                           u64 stride, VkQueryResultFlags flags) {
  const Timestamps times = pool.some(first, count);
  if ((flags & VK_QUERY_RESULT_WAIT_BIT) != 0) await(UINT64_MAX, [&] { return are_ready(times); });
  lay_out(times, stride, flags, [&](u64 offset, std::span<const std::byte> bytes) {
    if (offset + bytes.size() > size) throw InvalidCall("is given only {} bytes to fill", size);
    std::ranges::copy(bytes, static_cast<std::byte*>(data) + offset);
  });
  return are_ready(times) ? VK_SUCCESS : VK_NOT_READY;
}

void copy_query_results(CommandBuffer& commands, QueryPool& given, u32 first, u32 count,
                        BufferObject& target, u64 start, u64 stride, VkQueryResultFlags flags) {
  const auto pool = share(given);
  const Timestamps times = pool->some(first, count);
  commands.record(
      [=, buffer = share(target)](Queue& queue) {
        sim::Touched written{.writes = true};
        lay_out(times, stride, flags, [&](u64 offset, std::span<const std::byte> bytes) {
          const sim::Range range = buffer->part(start + offset, bytes.size());
          require_live(range);
          driver().memory().write(range.address, bytes.first(range.size));
          written.bytes |= touching(range, true).bytes;
        });
        queue.touch({"vkCmdCopyQueryPoolResults"}, {{kCopyWrite, std::move(written)}});
      },
      [pool, times, flags] { return (flags & VK_QUERY_RESULT_WAIT_BIT) == 0 || are_ready(times); });
}

}  // namespace

Entries query_entries() {
  return {LANEWISE_ENTRY(vkCreateQueryPool, create_query_pool),
          LANEWISE_ENTRY(vkDestroyQueryPool, destroy),
          LANEWISE_ENTRY(vkResetQueryPool, reset_queries),
          LANEWISE_ENTRY(vkCmdResetQueryPool, record_reset_queries),
          LANEWISE_ENTRY(vkCmdWriteTimestamp, record_timestamp),
          LANEWISE_ENTRY(vkCmdWriteTimestamp2, record_timestamp),
          LANEWISE_ENTRY(vkGetQueryPoolResults, get_query_results),
          LANEWISE_ENTRY(vkCmdCopyQueryPoolResults, copy_query_results)};
}

}  // namespace lanewise::runtime::icd
