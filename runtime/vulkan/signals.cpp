#include "runtime/vulkan/signals.hpp"

#include "runtime/vulkan/entry.hpp"

namespace lanewise::runtime::icd {
namespace {

struct Fence : ObjectOf<VkFence> {
  std::optional<Clock> signalled;
};

// A binary one counts its signals and its waits, and so is a timeline too.
class Semaphore : public ObjectOf<VkSemaphore> {
 public:
  bool is_timeline = false;
  u64 value = 0;
  u64 waits = 0;

  void signal(u64 reached, Signal after) {
    while (!rises_.empty() && driver().hazards.has_finished(rises_.begin()->second.after.clock))
      rises_.erase(rises_.begin());
    if (reached <= value)
      throw InvalidCall("signals {} to a timeline semaphore that is at {}", reached, value);
    // A timeline's signals come in order, so each stands for those before it.
    if (is_timeline && !rises_.empty()) after.clock.join(rises_.rbegin()->second.after.clock);
    rises_[reached] = {value, std::move(after)};
    value = reached;
  }

  // What a wait for `wanted` comes after, unless the host has already waited for that.
  [[nodiscard]] Signal signal_of(u64 wanted) const {
    const auto rise = rises_.lower_bound(wanted);
    return rise != rises_.end() && rise->second.from < wanted ? rise->second.after : Signal{};
  }

 private:
  struct Rise {
    u64 from = 0;
    Signal after;
  };

  std::map<u64, Rise> rises_;  // by the value that each reached
};

void create_fence(const VkFenceCreateInfo* info, VkFence* handle) {
  auto& fence = create<Fence>(handle);
  if ((info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0) fence.signalled.emplace();
}

void reset_fences(u32 count, const VkFence* handles) {
  for (VkFence handle : std::span(handles, count)) get<Fence>(handle).signalled.reset();
}

// `reached` gives what the one at an index was signalled after, once it has been.
VkResult wait_for_some(u32 count, bool needs_all, u64 nanoseconds,
                       const std::function<std::optional<Clock>(u32)>& reached) {
  Clock clock;
  const bool is_done = await(nanoseconds, [&] {
    u32 ready = 0;
    for (u32 i = 0; i < count; ++i) {
      const std::optional<Clock> after = reached(i);
      if (after) clock.join(*after);
      ready += after ? 1 : 0;
    }
    return needs_all ? ready == count : ready > 0;
  });
  if (is_done) driver().hazards.finish(clock);
  return is_done ? VK_SUCCESS : VK_TIMEOUT;
}

VkResult wait_for_fences(u32 count, const VkFence* handles, VkBool32 needs_all, u64 nanoseconds) {
  return wait_for_some(count, needs_all != VK_FALSE, nanoseconds,
                       [&](u32 i) { return get<Fence>(handles[i]).signalled; });
}

VkResult get_fence_status(VkFence handle) {
  return wait_for_fences(1, &handle, VK_TRUE, 0) == VK_SUCCESS ? VK_SUCCESS : VK_NOT_READY;
}

void create_semaphore(const VkSemaphoreCreateInfo* info, VkSemaphore* handle) {
  auto& semaphore = create<Semaphore>(handle);
  const auto* type =
      chained<VkSemaphoreTypeCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  semaphore.is_timeline = type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
  if (semaphore.is_timeline) semaphore.value = type->initialValue;
}

VkResult wait_for_semaphores(const VkSemaphoreWaitInfo* info, u64 nanoseconds) {
  const bool needs_all = (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) == 0;
  return wait_for_some(info->semaphoreCount, needs_all, nanoseconds,
                       [&](u32 i) -> std::optional<Clock> {
                         const auto& semaphore = get<Semaphore>(info->pSemaphores[i]);
                         if (semaphore.value < info->pValues[i]) return std::nullopt;
                         return semaphore.signal_of(info->pValues[i]).clock;
                       });
}

void get_semaphore_value(Semaphore& semaphore, u64* value) {
  *value = semaphore.value;
  driver().hazards.finish(semaphore.signal_of(semaphore.value).clock);
}

void signal_semaphore(const VkSemaphoreSignalInfo* info) {
  get<Semaphore>(info->semaphore).signal(info->value, {});
  run_queues();
}

void create_event(const VkEventCreateInfo* /*info*/, VkEvent* handle) { create<Event>(handle); }

VkResult get_event_status(Event& event) {
  if (!event.signal) return VK_EVENT_RESET;
  driver().hazards.finish(event.signal->clock);
  return VK_EVENT_SET;
}

void set_event(Event& event) {
  if (!event.signal) event.signal.emplace();
  run_queues();
}

void reset_event(Event& event) { event.signal.reset(); }

}  // namespace

void add_wait(Queue& queue, VkSemaphore handle, u64 value, Stages stages) {
  const auto semaphore = share(get<Semaphore>(handle));
  if (!semaphore->is_timeline) value = ++semaphore->waits;
  queue.add(
      [=](Queue& waiter) {
        const Signal signal = semaphore->signal_of(value);
        driver().hazards.pass_wait(waiter.number, signal, stages);
        waiter.clock.join(signal.clock);
      },
      [=] { return semaphore->value >= value; });
}

void add_signal(Queue& queue, VkSemaphore handle, u64 value, Stages stages) {
  queue.add([=, semaphore = share(get<Semaphore>(handle))](Queue& signaller) {
    semaphore->signal(semaphore->is_timeline ? value : semaphore->value + 1,
                      signaller.signal(stages));
  });
}

void add_signal(Queue& queue, VkFence handle) {
  if (handle == VK_NULL_HANDLE) return;
  const auto fence = share(get<Fence>(handle));
  // A wait for it may return at once, so it stands for nothing new.
  if (fence->signalled)
    return driver().report(FindingKind::invalid_call, "is given a fence that was not reset");
  queue.add([fence](Queue& signaller) { fence->signalled = signaller.clock; });
}

Entries signal_entries() {
  return {LANEWISE_ENTRY(vkCreateFence, create_fence),
          LANEWISE_ENTRY(vkDestroyFence, destroy),
          LANEWISE_ENTRY(vkResetFences, reset_fences),
          LANEWISE_ENTRY(vkWaitForFences, wait_for_fences),
          LANEWISE_ENTRY(vkGetFenceStatus, get_fence_status),
          LANEWISE_ENTRY(vkCreateSemaphore, create_semaphore),
          LANEWISE_ENTRY(vkDestroySemaphore, destroy),
          LANEWISE_ENTRY(vkWaitSemaphores, wait_for_semaphores),
          LANEWISE_ENTRY(vkGetSemaphoreCounterValue, get_semaphore_value),
          LANEWISE_ENTRY(vkSignalSemaphore, signal_semaphore),
          LANEWISE_ENTRY(vkCreateEvent, create_event),
          LANEWISE_ENTRY(vkDestroyEvent, destroy),
          LANEWISE_ENTRY(vkGetEventStatus, get_event_status),
          LANEWISE_ENTRY(vkSetEvent, set_event),
          LANEWISE_ENTRY(vkResetEvent, reset_event)};
}

}  // namespace lanewise::runtime::icd
