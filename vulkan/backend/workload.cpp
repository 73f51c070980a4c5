#include "vulkan/backend/workload.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/io/watch.hpp"
#include "common/lists.hpp"

namespace lanewise::vulkan {

QueueWorkload::QueueWorkload(Context& context, PipelineCache& pipelines, const Plan& plan)
    : context_(context), buffers_(plan.buffers) {
  const Device& device = context.adapter().device;
  for (const Buffer& buffer : buffers_) {
    require_within_limits(buffer, device);
    memories_.emplace_back(context_, buffer.bytes(), plan.host_visible);
  }
  for (const Pass& pass : plan.passes) {
    if (!pass.vulkan) continue;
    require_within_limits(*pass.vulkan, device);
    const Activity activity("the compiling of " + passes_.add(*pass.vulkan));
    dispatches_.emplace_back(context_, pipelines, *pass.vulkan, memory_of(), images_);
  }
}

Dispatch::MemoryOf QueueWorkload::memory_of() const {
  return [this](const std::string& name) -> const DeviceMemory& {
    return memories_[index_of(buffers_, name)];
  };
}

void QueueWorkload::relocate() {
  for (DeviceMemory& memory : memories_) memory.relocate();
  for (Dispatch& dispatch : dispatches_) dispatch.rebind(context_, memory_of());
}

std::vector<Finding> QueueWorkload::run() {
  images_.upload();
  passes_.run(dispatches_.size(), [&](std::size_t begin, std::size_t end) {
    context_.execute([&](VkCommandBuffer commands) {
      for (std::size_t i = begin; i < end; ++i) {
        if (i > begin) dispatch_barrier(commands);
        dispatches_[i].record(commands);
      }
    });
  });
  images_.download();
  return {};
}

void QueueWorkload::checkpoint() {
  for (std::size_t b = 0; b < buffers_.size(); ++b) {
    if (buffers_[b].changed_in_place()) memories_[b].checkpoint();
  }
}

std::vector<double> QueueWorkload::time(std::size_t samples, Workload* prelude,
                                        std::span<const std::size_t> splits) {
  const std::size_t marks = splits.size() + 2;
  std::vector<u64> ticks(marks * samples);
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = count_of(ticks)};
  const auto queries = LANEWISE_VK_CREATE(QueryPool, context_.device(), info);
  images_.upload();
  context_.execute([&](VkCommandBuffer commands) {
    vkCmdResetQueryPool(commands, queries.get(), 0, count_of(ticks));
    u32 query = 0;
    const auto mark = [&] {
      vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries.get(), query++);
    };
    while (query < ticks.size()) {
      for (const DeviceMemory& memory : memories_) memory.record_restore(commands);
      images_.record_restore(commands);
      full_barrier(commands);
      if (prelude != nullptr) {
        dynamic_cast<QueueWorkload&>(*prelude).record(commands);
        full_barrier(commands);
      }
      mark();
      record(commands, [&](std::size_t next) {
        if (std::ranges::binary_search(splits, next)) mark();
      });
      mark();
      full_barrier(commands);
    }
  });
  images_.download();
  LANEWISE_VK(vkGetQueryPoolResults(context_.device(), queries.get(), 0, count_of(ticks),
                                    ticks.size() * sizeof(u64), ticks.data(), sizeof(u64),
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));

  const Adapter& adapter = context_.adapter();
  const u64 valid = ~u64{0} >> (64 - adapter.timestamp_bits);
  std::vector<double> microseconds;
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    if (i % marks == marks - 1) continue;
    microseconds.push_back(static_cast<double>((ticks[i + 1] - ticks[i]) & valid) *
                           adapter.limits.timestampPeriod / 1000);
  }
  return microseconds;
}

std::vector<KernelStats> QueueWorkload::stats() const {
  std::vector<KernelStats> all;
  all.reserve(dispatches_.size());
  for (const Dispatch& dispatch : dispatches_) all.push_back(dispatch.stats());
  return all;
}

std::vector<Note> QueueWorkload::notes() const {
  std::vector<Note> notes;
  for (const Dispatch& dispatch : dispatches_) {
    for (const std::string& buffer : dispatch.unguarded()) {
      add_once(notes, remark(fmt::format("'{}' leaves no room in Vulkan's buffer range for a whole "
                                         "guard band, so a stray write may go unseen",
                                         buffer)));
    }
  }
  return notes;
}

void QueueWorkload::record(VkCommandBuffer commands,
                           const std::function<void(std::size_t)>& between) const {
  for (std::size_t i = 0; i < dispatches_.size(); ++i) {
    if (i > 0 && between) between(i);
    if (i > 0) dispatch_barrier(commands);
    dispatches_[i].record(commands);
  }
}

}  // namespace lanewise::vulkan
