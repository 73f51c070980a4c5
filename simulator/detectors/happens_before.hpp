#pragma once

#include <unordered_map>

#include "simulator/detectors/knowledge.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// An access, as far as its order goes. Its time is on its block's clock.
struct Stamp {
  u64 block = 0;
  u32 slot = 0;
  u32 time = 0;
};

// Which accesses to one kind of memory happen before a thread's present, as barriers, fences and
// atomics order them. The commonest cases, a barrier of a whole block or subgroup, cost one number.
class HappensBefore {
 public:
  // `memory` is kSharedMemory or kBufferMemory.
  HappensBefore(const Grid& grid, u8 memory);

  void start(const Block& block);

  // Every access of the block before this time is ordered before all that follow.
  [[nodiscard]] u32 settled(const Block& block) const { return seats_[block.seat].settled; }
  [[nodiscard]] bool is_before(const Stamp& access, const Block& block, u32 slot) const;

  // `now` is later than the block's accesses so far, and no later than those to come.
  void fence(const Step& step, const Sync& sync, u32 now);
  void meet(std::span<const Step> steps, Scope scope, u32 now);
  void arrive(std::span<const Step> steps, bool fills, u32 now);

  // `location` is the same for the same atomic variable, whatever memory it is in.
  [[nodiscard]] bool follows_atomics() const { return follows_atomics_; }
  void atomic(const Step& step, u32 lane, u64 location, bool is_shared, bool wrote, u32 now);

 private:
  // The scopes at which two threads can synchronise: subgroup, block and device.
  static constexpr std::size_t kLevels = 3;
  template <class T>
  using ByLevel = std::array<T, kLevels>;

  // What a thread had done and knew at a release fence. It is rarely needed, so it is kept in
  // parts.
  struct Released {
    u32 own = 0;
    u32 subgroup = 0;
    u32 all = 0;
    Knowledge known;
    Knowledge common;
  };

  struct Thread {
    Knowledge known;
    ByLevel<Released> released;
    ByLevel<Knowledge> pending;   // read by relaxed atomics, and known after an acquire fence
    ByLevel<Released> fenced;     // by a total fence, since the thread last met others
    ByLevel<Knowledge> flushed;   // what the threads that it met had fenced
    ByLevel<Knowledge> observed;  // and what they had pending
  };

  using Heads = std::unordered_map<u64, Knowledge>;  // what each atomic variable passes on

  struct Seat {
    u32 settled = 0;
    std::vector<u32> settled_in_subgroup;
    Knowledge common;
    std::array<Knowledge, kBarriers> arrivals;  // what warps that went on have left at each barrier
    std::vector<Thread> threads;                // by slot; empty until one is needed
    bool has_knowers = false;                   // since the block's last barrier
    Heads heads;
    Heads shared_heads;  // at the scope of the device, but they end with the block
    std::vector<Heads> subgroup_heads;
  };

  [[nodiscard]] bool orders(const Sync& sync) const {
    return (sync.memory & memory_) != 0 && sync.scope != Scope::thread;
  }
  Heads& heads_at(std::size_t level, const Step& step, bool is_shared);
  Thread& thread(Seat& seat, u32 slot) const;
  [[nodiscard]] Released snapshot(const Seat& seat, u32 slot, u32 now) const;
  [[nodiscard]] Knowledge whole(const Released& released, u64 block, u32 slot) const;
  void acquire(Seat& seat, u32 slot, const Sync& sync) const;
  bool meet_whole(Seat& seat, std::span<const Step> steps, Scope scope, u32 now);
  [[nodiscard]] Knowledge released_by(const Seat& seat, std::span<const Step> steps,
                                      ByLevel<Released> Thread::*which, std::size_t level) const;
  void pool(Seat& seat, std::span<const Step> steps, Scope scope) const;
  void exchange(Seat& seat, std::span<const Step> steps, Scope scope) const;

  const Grid& grid_;
  u8 memory_;
  ByLevel<bool> uses_level_{};
  bool follows_atomics_ = false;
  std::vector<Seat> seats_;
  Heads heads_;
};

}  // namespace lanewise::sim
