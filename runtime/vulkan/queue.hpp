#pragma once

#include <deque>
#include <functional>

#include "runtime/vulkan/driver.hpp"

namespace lanewise::runtime::icd {

// One step of a queue: a recorded command, a wait or a signal.
struct Step {
  std::string_view call;  // that made it
  std::function<void(Queue&)> run;
  std::function<bool()> is_ready;  // if it may have to wait
};
using Steps = std::vector<std::shared_ptr<const Step>>;

struct Queue : ObjectOf<VkQueue> {
  Queue();
  ~Queue() override;

  void add(std::function<void(Queue&)> run, std::function<bool()> is_ready = {});
  // A command has touched these bytes.
  void touch(const Work& work, std::vector<Use> uses, const Barrier* within = nullptr);
  [[nodiscard]] Signal signal(Stages stages = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT) const {
    return {clock, number, stages};
  }

  u32 number = 0;
  Clock clock;  // its own commands so far, and those of others that it has waited for
  std::deque<std::shared_ptr<const Step>> waiting;
};

// Runs every queue as far as it can go, and wakes the threads that wait for them.
void run_queues();

// Lets other threads call meanwhile. Returns whether it came true in time.
bool await(u64 nanoseconds, const std::function<bool()>& is_done);

}  // namespace lanewise::runtime::icd
