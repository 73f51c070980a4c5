#pragma once

#include <set>

#include "simulator/detectors/fence_order.hpp"
#include "simulator/machine/weak_memory.hpp"

namespace lanewise::sim {

// How many of the kLoadSites a program's atomic loads take up.
u32 count_load_sites(const Program& program);
bool may_read_stale(const Program& program, const Variation& variation);

// Gives an atomic load an older value, where "Coherence" allows one: none older than a write, or
// than what a read saw, that happens before it. A thread that has read an old value gets the newest
// the next time, so a spin ends. Whatever it has no room to remember makes values newer, never
// older.
class StaleReads final : public Observer, public WeakMemory {
 public:
  // It must hear of each event after `races` has.
  StaleReads(const Grid& grid, RaceCheck& races, const SimulatorOptions& options);

  void before(const Step& step, const AccessStep& how, u32 window, u64 offset) override;
  void after(RegisterFile& registers, const Step& step, const AccessStep& how) override;

  // One for each load and store that it missed. Loads that were repeated, as in a spin, come last.
  [[nodiscard]] std::vector<Finding> all() const;

 private:
  using Value = std::array<std::byte, 16>;
  using Released = HappensBefore::ByLevel<VectorClock>;

  struct Reading {
    Stamp stamp;
    bool was_stale = false;
  };
  struct Version {
    Value value{};
    Actor writer;  // none for the value that was there first
    Stamp stamp;
    std::array<Released, 2> released;  // for shared memory and for buffers
    std::vector<Reading> readings;
  };
  struct History {
    u32 bytes = 0;
    u64 block = 0;                  // whose shared memory it is in
    std::vector<Version> versions;  // the oldest first
  };
  // The access that is being made.
  struct Current {
    History* history = nullptr;
    const Window* memory = nullptr;
    u32 window = 0;
    u64 offset = 0;
    Stamp stamp;
    std::size_t version = 0;  // that it reads
  };

  [[nodiscard]] bool wants_accesses() const override { return true; }
  void accessed(const AccessEvent& event) override;
  void block_started(const Block& block) override { fences_.start(block); }
  void fenced(const Step& step) override { fences_.fence(step, step.sync()); }
  void met(std::span<const Step> steps, Scope scope) override;

  [[nodiscard]] Value value_in_memory(u32 bytes) const;
  History* history_for(const AccessStep& how);
  [[nodiscard]] bool is_ordered(const Stamp& access, const Block& block) const;
  std::size_t choose_version(const Step& step);
  [[nodiscard]] Released released_by_version(std::size_t memory) const;
  void remember_reading();
  void report(const Step& step);

  const Grid& grid_;
  RaceCheck& races_;
  const SimulatorOptions& options_;
  FenceOrder fences_;
  std::map<u32, u32> sites_;                    // by pc
  std::unordered_map<u64, History> histories_;  // by location
  Current current_;
  u64 draws_ = 0;
  std::map<std::pair<u32, u32>, Finding> found_;  // by the pcs of the load and the store
  std::set<u32> repeated_;                        // pcs
};

}  // namespace lanewise::sim
