#pragma once

// The rules named in quotes are sections of the memory models of PTX and of Vulkan.

#include <map>
#include <optional>
#include <unordered_map>

#include "simulator/detectors/vector_clock.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// An operation, as far as its order goes. Its block is a serial, and its time is on that one's
// clock.
struct Stamp {
  u64 block = 0;
  u32 slot = 0;
  u32 time = 0;
};

// All that happens before one thread at one moment. It is rarely needed whole, so it is kept in
// parts: times before which its own accesses lie, its subgroup's and its block's, and two clocks.
struct Past {
  u32 own = 0;
  u32 subgroup = 0;
  u32 block = 0;
  VectorClock acquired;
  VectorClock acquired_by_block;
};

// Which accesses to one storage class happen before a thread's present, as barriers, fences and
// atomics order them: "Happens-Before" in Vulkan, and "Causality order" in PTX. The commonest
// cases, a barrier of a whole block or subgroup, cost one number.
class HappensBefore {
 public:
  // The scopes at which two threads can synchronise: subgroup, block and device.
  static constexpr std::size_t kLevels = 3;
  template <class T>
  using ByLevel = std::array<T, kLevels>;

  // `memory` is kSharedMemory or kBufferMemory.
  HappensBefore(const Grid& grid, u8 memory);

  void start(const Block& block);

  // Every access of the block before this time is ordered before all that follow.
  [[nodiscard]] u32 settled(const Block& block) const { return blocks_[block.seat].settled; }
  [[nodiscard]] bool is_before(const Stamp& access, const Block& block, u32 slot) const;
  [[nodiscard]] Past past_of(const Block& block, u32 slot, u32 now) const;
  // For the `past` of that thread.
  [[nodiscard]] bool is_in(const Past& past, const Stamp& access, const Block& block,
                           u32 slot) const;
  // Whether it was released to a counter that the thread, or one that it met, has since counted on,
  // so that an acquire fence is all that is missing.
  [[nodiscard]] bool lacks_only_a_fence(const Stamp& access, const Block& block, u32 slot) const;

  // `now` is later than the block's accesses so far, and no later than those to come.
  void fence(const Step& step, const Sync& sync, u32 now);
  void meet(std::span<const Step> steps, Scope scope, u32 now);
  void arrive(std::span<const Step> steps, bool fills, u32 now);

  // False if no atomic of the program can pass anything on.
  [[nodiscard]] bool follows_atomics() const { return follows_atomics_; }
  void atomic(const AccessEvent& event, u32 now);

  // What a read of one lane's place would acquire now.
  [[nodiscard]] ByLevel<VectorClock> released_at(const AccessEvent& event, u32 lane);
  // While it is set, an atomic load acquires this instead, since it reads an older write.
  std::optional<ByLevel<VectorClock>> released_earlier;

  [[nodiscard]] VectorClock as_clock(const Past& past, u64 block, u32 slot) const;
  [[nodiscard]] bool covers(const VectorClock& clock, const Stamp& access) const;

 private:
  // What fences and relaxed atomics pass between them.
  struct Fences {
    ByLevel<Past> released;        // by the last release fence
    ByLevel<VectorClock> pending;  // read by relaxed atomics, and acquired by the next fence
  };

  struct Thread {
    VectorClock acquired;
    Fences fences;
    ByLevel<Past> fenced;           // by a total fence, since the thread last met others
    ByLevel<VectorClock> flushed;   // what the threads that it met had fenced
    ByLevel<VectorClock> observed;  // and what they had pending
    bool has_counted = false;
  };

  // For each atomic variable, what the heads of its "Release Sequence" released.
  using ReleaseSequences = std::unordered_map<u64, VectorClock>;
  // By location, slot and level.
  using OwnAccesses = std::map<std::tuple<u64, u32, std::size_t>, VectorClock>;

  struct BlockState {
    u32 settled = 0;
    std::vector<u32> settled_in_subgroup;
    VectorClock acquired;                         // by all its threads
    std::array<VectorClock, kBarriers> arrivals;  // what warps that went on left at each barrier
    std::vector<Thread> threads;                  // by slot; empty until one is needed
    std::vector<Fences> across;                   // for atomics in the other storage class
    bool threads_have_acquired = false;
    std::vector<ReleaseSequences> in_subgroup;
    ReleaseSequences in_block;
    ReleaseSequences in_shared_memory;  // at the scope of the device, but they end with the block
    OwnAccesses releases;
    OwnAccesses reads;
  };

  [[nodiscard]] bool orders(const Sync& sync) const {
    return (sync.memory & memory_) != 0 && sync.scope != Scope::thread;
  }
  Thread& thread(BlockState& state, u32 slot) const;
  [[nodiscard]] Past past_in(const BlockState& state, u32 slot, u32 now) const;
  static void acquire(BlockState& state, u32 slot, const Sync& sync);
  bool meet_whole(BlockState& state, std::span<const Step> steps, Scope scope, u32 now);
  [[nodiscard]] VectorClock released_by(const BlockState& state, std::span<const Step> steps,
                                        bool by_total_fences, std::size_t level) const;
  void pool(BlockState& state, std::span<const Step> steps, Scope scope) const;
  void exchange(BlockState& state, std::span<const Step> steps, Scope scope) const;

  // In release_sequences.cpp.
  ReleaseSequences& sequences_at(std::size_t level, const AccessEvent& event);
  Fences& fences_for(const AccessEvent& event, u32 slot);
  void read_atomically(const AccessEvent& event, u32 lane, std::size_t level);
  void write_atomically(const AccessEvent& event, u32 lane, std::size_t level, u32 now);

  const Grid& grid_;
  u8 memory_;
  ByLevel<bool> uses_level_{};
  bool follows_atomics_ = false;
  bool has_acquiring_atomics_ = false;
  std::vector<BlockState> blocks_;  // by seat
  ReleaseSequences in_device_;
};

// How many levels a scope takes in.
inline std::size_t levels_in(Scope scope) { return static_cast<std::size_t>(scope); }

inline u8 storage_class_of(const Window& window) {
  return window.space == Space::shared ? kSharedMemory : kBufferMemory;
}

}  // namespace lanewise::sim
