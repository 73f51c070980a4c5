#pragma once

// Fences, semaphores and events.

#include "runtime/vulkan/queue.hpp"

namespace lanewise::runtime::icd {

struct Event : ObjectOf<VkEvent> {
  std::optional<Signal> signal;  // while it is set
};

// A binary semaphore ignores the value.
void add_wait(Queue& queue, VkSemaphore handle, u64 value, Stages stages);
void add_signal(Queue& queue, VkSemaphore handle, u64 value, Stages stages);
void add_signal(Queue& queue, VkFence handle);  // which may be null

}  // namespace lanewise::runtime::icd
