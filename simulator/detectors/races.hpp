#pragma once

#include <map>
#include <set>

#include "simulator/detectors/findings.hpp"
#include "simulator/detectors/happens_before.hpp"

namespace lanewise::sim {

// Two accesses to the same bytes, one a write, that the memory model leaves unordered or not
// visible.
//
// Each unit of memory remembers two accesses of each kind: the last, and the one least likely to be
// ordered with whatever comes next. So every race that is reported is real, but of three or more
// readers that only fences and atomics order, a racing one can be forgotten.
class RaceCheck final : public Observer {
 public:
  RaceCheck(Findings& findings, bool equal_writes_race)
      : findings_(findings), equal_writes_race_(equal_writes_race) {}

  void launch_started(const Grid& grid) override;
  void block_started(const Block& block) override;
  void accessed(const AccessEvent& event) override;
  void fenced(const Step& step) override;
  void met(std::span<const Step> steps, Scope scope) override;
  void arrived(std::span<const Step> steps, bool fills) override;

 private:
  // A stamp and its instruction, from the top: block, time, slot, and the access's number from 1.
  using Record = u64;

  struct Shadow {
    u32 unit_bits = 0;  // A unit is as large as the accesses so far allow.
    std::size_t bytes = 0;
    bool is_shared = false;
    // For each kind, the last and the other. Each is made when it is first needed.
    std::array<ZeroedArray<Record>, 8> planes;
    u32 planes_made = 0;  // a bit for each

    void refine(u32 bits);
    Record& at(u32 plane, u64 unit);
  };

  // One lane's part of an event.
  struct Attempt {
    const AccessEvent& event;
    const HappensBefore& order;
    const Access& access;
    bool in_shared_memory;
    u32 lane = 0;
    Record record = 0;
    bool writes = false;
    // The records outside this range are ordered before it, and visible.
    Record first_open = 1;
    Record open_count = ~Record{0};

    [[nodiscard]] u32 slot() const { return event.step.slot(lane); }
    [[nodiscard]] bool is_atomic(const Access& either) const {
      return either.is_atomic && !(either.is_volatile && in_shared_memory);
    }
  };

  struct Clock {
    u32 now = 0;
    u32 last_fence = kNone;  // its instruction, since the block's last barrier
  };

  // When a block last made writes available, or visible, by a fence of each scope.
  struct Flushes {
    std::array<u32, 4> available{};
    std::array<u32, 4> visible{};
  };

  using PlacedWrite = std::pair<Record, u64>;    // and its location, since a loop repeats a record
  using Sighting = std::pair<u32, PlacedWrite>;  // that a slot's own load has made visible to it

  enum class Fault { none, unordered, not_visible, scope_too_narrow };

  Shadow& shadow_for(const AccessEvent& event, const Window& window, u32 bytes);
  void check_unit(const Attempt& attempt, Shadow& shadow, u64 unit);
  [[nodiscard]] bool observes_earlier_writes(const Attempt& attempt) const;
  bool conflicts(const Attempt& attempt, Record earlier, bool was_write);
  void remember(const Attempt& attempt, Shadow& shadow, u32 plane, u64 unit,
                bool last_is_unordered) const;
  void follow_atomics(const AccessEvent& event, const Window& window);
  u32 tick(const Block& block);

  [[nodiscard]] Stamp stamp_of(Record record) const;
  [[nodiscard]] u32 pc_of(Record record) const { return pcs_[record & low_mask(slot_shift_)]; }
  [[nodiscard]] const Access& access_of(Record record) const {
    return grid_->program->access_of(grid_->program->code[pc_of(record)]);
  }
  [[nodiscard]] Scope distance(Record a, Record b) const;

  // In race_visibility.cpp.
  void start_visibility();
  void note_flushes(const Block& block, const Sync& sync);
  void note_overwrite(const Attempt& attempt, Record write);
  void note_sighting(const Attempt& attempt, Record write, Scope apart);
  [[nodiscard]] Flushes flushes_of(u64 block) const;
  [[nodiscard]] bool is_available(const Attempt& attempt, Record write, Scope apart) const;
  [[nodiscard]] bool is_visible(const Attempt& attempt, Record earlier, bool was_write,
                                Scope apart) const;

  // In race_wording.cpp.
  void report(const Attempt& attempt, Record earlier, bool was_write, Fault fault);
  [[nodiscard]] std::string explanation(const Attempt& attempt, Record earlier, Fault fault) const;

  Findings& findings_;
  bool equal_writes_race_;

  const Grid* grid_ = nullptr;
  std::vector<u32> pcs_;      // by an access's number
  std::vector<u32> numbers_;  // by pc
  u32 slot_shift_ = 0;
  u32 time_shift_ = 0;
  u32 block_shift_ = 0;
  std::vector<Shadow> shadows_;                // by a window's number
  std::vector<HappensBefore> orders_;          // of shared memory, and of buffers
  std::vector<Clock> clocks_;                  // by seat
  std::unordered_map<u64, Flushes> flushes_;   // by block
  std::vector<std::set<Sighting>> sightings_;  // by seat
  std::map<PlacedWrite, Record> overwrites_;   // by the same thread, at a wider scope
  std::map<u32, Scope> narrowest_loads_;       // by region, of the loads that are not private
};

}  // namespace lanewise::sim
