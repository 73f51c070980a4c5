#pragma once

// What a machine is told beside its grid, and how its run can end.

#include "common/backend/variation.hpp"
#include "simulator/memory/journal.hpp"

namespace lanewise::sim {

// A blind atomic on a buffer, put off until the blocks before its own have done theirs.
struct DeferredUpdate {
  std::byte* place;
  u64 given;
  const Instruction* atomic;
};

void apply_updates(std::span<const DeferredUpdate> updates);

// For a machine whose blocks run while other machines run others of the same launch.
struct SideBySide {
  const std::atomic<bool>& is_abandoned;
  std::vector<DeferredUpdate> updates;
};

constexpr u64 kNoBudget = ~u64{0};

class WeakMemory;

struct Conditions {
  Journal& journal;
  Schedule schedule = Schedule::forward;
  u64 seed = 1;
  bool one_block_resident = false;
  bool robust_buffers = false;
  u64 budget = kNoBudget;
  bool is_sample = false;  // Some blocks of the grid never run.
  bool reverses_atomics = false;
  SideBySide* side_by_side = nullptr;
  WeakMemory* weak_memory = nullptr;  // Without it, a load gives the newest value.
};

enum class Ending { finished, trapped, hung, given_up };

// What a launch has come to so far.
struct Usage {
  u64 work = 0;  // in the units of the budget
  u64 most_work_of_a_block = 0;
  u64 most_iterations = 0;  // of all loops, by one subgroup
  bool has_stored = false;  // to a buffer
  bool has_stopped_blocks = false;

  bool has_polled = false;  // A thread read a clock, or memory that is meant to change under it.
  // A bit for each kind of blind atomic, in shared memory and in buffers. Integer ones of one kind
  // give one result in any order.
  std::array<u64, 2> blind_atomics{};

  Usage& operator+=(const Usage& other);
  // Whether the order of its threads could change what it does, though they do not race.
  [[nodiscard]] bool depends_on_order() const;
};

// Whether one machine that ran the same blocks, in any order, would not have run out of budget.
bool surely_fits(const Usage& usage, u64 blocks, u64 budget);

// These are thrown, and never leave a session.

// What the blocks do depends on their order, so they cannot run side by side.
struct NeedsOrder {};

struct OutOfBudget {
  double factor;                // how many times too large, as far as is known
  std::optional<Actor> looper;  // if one block took it all
};

}  // namespace lanewise::sim
