#pragma once

#include <list>

#include "runtime/order/host_watch.hpp"
#include "runtime/vulkan/dependency.hpp"
#include "runtime/vulkan/mapped_memory.hpp"

namespace lanewise::runtime::icd {

// What one line of a command touched, and in which way.
struct Use {
  Scope scope;
  sim::Touched touched;
};

// The accesses that the host has not waited for, held against later commands and against the host.
// A command runs when it is submitted, so the bytes that it really touches are known by then.
class Hazards {
 public:
  Hazards(Simulation& simulation, MappedMemory& mapped);

  // Reports the races of a command that has just run, and keeps it. A layout transition comes with
  // the barrier that it lies within.
  Moment add(u32 queue, const Work& work, std::vector<Use> uses, const Barrier* within = nullptr);

  // An event's barriers concern only what came `before` it.
  void pass(u32 queue, std::span<const Barrier> barriers, const Clock* before = nullptr);
  void pass_wait(u32 queue, const Signal& signal, Stages waiting);

  // The host has waited for all of this.
  void finish(const Clock& clock);
  [[nodiscard]] bool has_finished(const Clock& clock) const { return finished_.is_after(clock); }

  void watch(sim::Range range, std::byte* host);
  // For memory that is freed. `host` is null unless it was watched.
  void forget(sim::Range range, std::byte* host);
  // Before the program goes on.
  void protect_pages();

 private:
  // A write that is finished stays only under --profile core, and only if the host may not read it.
  enum class State { unfinished, hidden_from_host, overwritten_by_host };

  struct Access {
    Work work;
    sim::Touched touched;
    Dependencies dependencies;
    State state = State::unfinished;
    bool is_mapped = false;
    bool was_read = false;  // by a later command

    [[nodiscard]] Party party() const {
      return {work, touched.writes, touched.variable, touched.location};
    }
  };

  // Returns whether it found a race.
  bool check(const Access& earlier, const Access& later, const Barrier* within);
  void supersede(const Access& later);
  // Returns whether it is to be kept.
  bool retire(Access& access);
  std::optional<Race> judge_host(sim::Range range, bool writes);
  void report(const Race& race, std::string_view missing) const;

  Simulation& simulation_;
  MappedMemory& mapped_;
  std::list<Access> accesses_;  // the oldest first
  u64 commands_ = 0;
  Clock finished_;
  bool has_noted_host_read_ = false;
  HostWatch watch_;
};

}  // namespace lanewise::runtime::icd
