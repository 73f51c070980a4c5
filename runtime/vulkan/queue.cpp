#include "runtime/vulkan/queue.hpp"

#include "runtime/vulkan/command_buffer.hpp"
#include "runtime/vulkan/device.hpp"
#include "runtime/vulkan/entry.hpp"
#include "runtime/vulkan/signals.hpp"

namespace lanewise::runtime::icd {
namespace {

bool can_step(const Queue* queue) {
  if (queue == nullptr || queue->waiting.empty()) return false;
  const Step& next = *queue->waiting.front();
  return !next.is_ready || next.is_ready();
}

void take_step(Queue& queue) {
  const std::shared_ptr<const Step> step = std::move(queue.waiting.front());
  queue.waiting.pop_front();
  driver().call = step->call;
  try {
    step->run(queue);
  } catch (const std::exception&) {
    static_cast<void>(driver().report_exception());
  }
}

void add_commands(Queue& queue, VkCommandBuffer handle) {
  const Steps& steps = get<CommandBuffer>(handle).finished_steps();
  queue.waiting.insert(queue.waiting.end(), steps.begin(), steps.end());
}

void submit(Queue& queue, u32 count, const VkSubmitInfo* batches, VkFence fence) {
  for (const VkSubmitInfo& batch : std::span(batches, count)) {
    VkTimelineSemaphoreSubmitInfo values{};
    if (const auto* given = chained<VkTimelineSemaphoreSubmitInfo>(
            batch.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO)) {
      values = *given;
    }
    for (u32 i = 0; i < batch.waitSemaphoreCount; ++i) {
      add_wait(queue, batch.pWaitSemaphores[i],
               i < values.waitSemaphoreValueCount ? values.pWaitSemaphoreValues[i] : 0,
               batch.pWaitDstStageMask[i]);
    }
    for (VkCommandBuffer commands : std::span(batch.pCommandBuffers, batch.commandBufferCount))
      add_commands(queue, commands);
    for (u32 i = 0; i < batch.signalSemaphoreCount; ++i) {
      add_signal(queue, batch.pSignalSemaphores[i],
                 i < values.signalSemaphoreValueCount ? values.pSignalSemaphoreValues[i] : 0,
                 VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT);
    }
  }
  add_signal(queue, fence);
  run_queues();
}

void submit2(Queue& queue, u32 count, const VkSubmitInfo2* batches, VkFence fence) {
  for (const VkSubmitInfo2& batch : std::span(batches, count)) {
    for (const auto& wait : std::span(batch.pWaitSemaphoreInfos, batch.waitSemaphoreInfoCount))
      add_wait(queue, wait.semaphore, wait.value, wait.stageMask);
    for (const auto& info : std::span(batch.pCommandBufferInfos, batch.commandBufferInfoCount))
      add_commands(queue, info.commandBuffer);
    for (const auto& done : std::span(batch.pSignalSemaphoreInfos, batch.signalSemaphoreInfoCount))
      add_signal(queue, done.semaphore, done.value, done.stageMask);
  }
  add_signal(queue, fence);
  run_queues();
}

void wait_for_queue(Queue& queue) {
  await(UINT64_MAX, [&] { return queue.waiting.empty(); });
  driver().hazards.finish(queue.clock);
}

void wait_for_device(LogicalDevice& device) {
  for (const auto& [place, queue] : device.queues) wait_for_queue(get<Queue>(queue));
}

}  // namespace

Queue::Queue() {
  std::vector<Queue*>& queues = driver().queues;
  number = static_cast<u32>(std::ranges::find(queues, nullptr) - queues.begin());
  queues.resize(std::max<std::size_t>(queues.size(), number + 1));
  queues[number] = this;
}

Queue::~Queue() { driver().queues[number] = nullptr; }

void Queue::add(std::function<void(Queue&)> run, std::function<bool()> is_ready) {
  waiting.push_back(
      std::make_shared<Step>(Step{driver().call, std::move(run), std::move(is_ready)}));
}

void Queue::touch(const Work& work, std::vector<Use> uses, const Barrier* within) {
  clock.join(driver().hazards.add(number, work, std::move(uses), within));
}

void run_queues() {
  const std::vector<Queue*>& queues = driver().queues;
  if (std::ranges::any_of(queues, can_step)) {
    driver().mapped.take_host_writes();
    for (auto next = queues.begin();
         (next = std::ranges::find_if(queues, can_step)) != queues.end();)
      take_step(**next);
    driver().mapped.take_device_writes();
    driver().hazards.protect_pages();
  }
  driver().progressed.notify_all();
}

bool await(u64 nanoseconds, const std::function<bool()>& is_done) {
  if (nanoseconds == 0 || is_done()) return is_done();
  constexpr u64 kForEver = u64{1} << 60;  // and no clock overflows
  const Journal& journal = driver().simulation.journal();
  journal.set_activity(fmt::format("waiting in {} for what nothing has signalled", driver().call));
  const bool came_true = driver().progressed.wait_for(
      driver().mutex, std::chrono::nanoseconds(std::min(nanoseconds, kForEver)), is_done);
  journal.set_activity("");
  return came_true;
}

Entries queue_entries() {
  return {LANEWISE_ENTRY(vkQueueSubmit, submit), LANEWISE_ENTRY(vkQueueSubmit2, submit2),
          LANEWISE_ENTRY(vkQueueWaitIdle, wait_for_queue),
          LANEWISE_ENTRY(vkDeviceWaitIdle, wait_for_device)};
}

}  // namespace lanewise::runtime::icd
