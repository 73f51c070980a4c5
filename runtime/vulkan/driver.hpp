#pragma once

#include <condition_variable>

#include "common/check/profile.hpp"
#include "runtime/report/simulation.hpp"
#include "runtime/vulkan/hazards.hpp"
#include "runtime/vulkan/object.hpp"

namespace lanewise::runtime::icd {

struct Queue;

// All that the driver keeps in one process. Every call holds its mutex, except while it waits.
struct Driver {
  explicit Driver(Simulation& of_process);

  [[nodiscard]] const RunSettings& settings() const { return simulation.settings(); }
  [[nodiscard]] sim::AddressSpace& memory() const { return simulation.session().memory(); }

  // A finding about the call that is being made. `text` follows its name.
  void report(FindingKind kind, const std::string& text) const;
  // Reports the exception that is being handled, and gives the error that stands for it.
  [[nodiscard]] VkResult report_exception() const;
  // Reports each limit of the profile that `user` passes.
  void hold_to_profile(const std::string& user, const Demands& demands) const;

  Simulation& simulation;
  const Profile& profile;
  MappedMemory mapped;
  Hazards hazards;
  std::vector<Queue*> queues;  // by their numbers, with null where one is free

  std::mutex mutex;
  std::condition_variable_any progressed;
  std::string_view call;
};

// Only under `lanewise simulate`.
Driver& driver();

}  // namespace lanewise::runtime::icd
