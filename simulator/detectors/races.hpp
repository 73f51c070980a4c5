#pragma once

#include "simulator/detectors/cas_seeds.hpp"
#include "simulator/detectors/visibility.hpp"

namespace lanewise::sim {

// A "Data Race": two accesses to the same bytes, one a write, that the memory model leaves
// unordered or not visible.
//
// Each unit of memory remembers two accesses of each kind: the last, and the one least likely to be
// ordered with whatever comes next. So every race that is reported is real, but of three or more
// readers that only fences and atomics order, a racing one can be forgotten.
class RaceCheck final : public Observer {
 public:
  // If the blocks `are_apart`, something else shows that they share nothing, and each is forgotten
  // at its end.
  RaceCheck(const Executable& executable, const Grid& grid, Findings& findings, u64 most_blocks,
            bool are_apart);

  void block_started(const Block& block) override;
  void block_ended(const Block& block, bool has_stopped) override;
  void fenced(const Step& step) override;
  void met(std::span<const Step> steps, Scope scope) override;
  void arrived(std::span<const Step> steps, bool fills) override;

  // The lowest record that can still matter in the block's shared memory.
  [[nodiscard]] Record first_open_in_shared_memory(const Block& block) const {
    const bool settles = !shared_.visibility.is_tracked();
    return format_.moment(block.serial, settles ? shared_.order.settled(block) : 0);
  }
  // For each access that could race.
  void check(const AccessEvent& event);
  // For each atomic one, after that.
  void follow_atomic(const AccessEvent& event);
  // Once the launch has ended.
  void finish() { seeds_.settle(findings_); }

  // For stale reads, which follow the same order. `memory` is kSharedMemory or kBufferMemory.
  [[nodiscard]] HappensBefore& order_of(u8 memory) {
    return (memory == kSharedMemory ? shared_ : buffers_).order;
  }
  [[nodiscard]] Stamp stamp_of(const Step& step, u32 lane) const {
    return {step.block.serial, step.slot(lane), clocks_[step.block.seat].now};
  }

 private:
  struct StorageClass {
    StorageClass(const Grid& grid, const RecordFormat& format, u8 memory)
        : order(grid, memory), visibility(grid, format, order, memory) {}

    HappensBefore order;
    Visibility visibility;
    Shadow shadow;
  };

  // One lane's part of an event.
  struct Attempt {
    const AccessEvent& event;
    StorageClass& memory;
    // The records outside this range are ordered before it and visible, or of a block that is gone.
    Record first_open = 1;
    Record open_count = ~Record{0};
    u32 lane = 0;
    Record record = 0;
    bool writes = false;

    [[nodiscard]] const Access& access() const { return *event.how.access; }
    [[nodiscard]] const Block& block() const { return event.step.block; }
    [[nodiscard]] u32 slot() const { return event.step.slot(lane); }
    [[nodiscard]] bool is_open(Record other) const { return other - first_open < open_count; }
    [[nodiscard]] bool follows(const Stamp& other) const {
      return memory.order.is_before(other, block(), slot());
    }
    [[nodiscard]] Visibility::Viewer viewer() const {
      return {block(), slot(), access(), event.location(lane), writes};
    }
  };

  struct Clock {
    u32 now = 0;
    u32 last_fence = kNone;  // its instruction, since the block's last barrier
  };

  enum class Fault { unordered, not_visible, scope_too_narrow, sizes_differ, no_acquire };

  Lanes check_quiet_lanes(const Attempt& attempt, ShadowPage& page, u64 skipped) const;
  void check_lane(Attempt& attempt, u32 unit_bits);
  void check_unit(const Attempt& attempt, ShadowPage& page, u64 unit);
  bool conflicts(const Attempt& attempt, Record earlier, bool was_write);
  [[nodiscard]] std::optional<Fault> fault_as_atomics(const Attempt& attempt, Record earlier,
                                                      Scope apart) const;
  void remember(const Attempt& attempt, ShadowPage& page, u32 plane, u64 unit,
                bool last_is_unordered) const;
  u32 tick(const Block& block);

  [[nodiscard]] const AccessStep& step_of(Record record) const {
    return executable_.access_steps[format_.pc_of(record)];
  }

  // In race_wording.cpp.
  void report(const Attempt& attempt, Record earlier, bool was_write, Fault fault);
  [[nodiscard]] std::string explanation(const Attempt& attempt, Record earlier, Fault fault) const;
  [[nodiscard]] std::string missing_barrier(const Attempt& attempt, Record earlier) const;

  const Executable& executable_;
  const Grid& grid_;
  Findings& findings_;
  bool are_apart_;
  RecordFormat format_;
  StorageClass shared_;
  StorageClass buffers_;
  CasSeeds seeds_;
  std::vector<Clock> clocks_;       // by seat
  std::vector<u64> block_numbers_;  // by serial, unless they are apart
};

// "__threadfence()", as the program's language spells it.
std::string_view device_fence_of(const Program& program);

}  // namespace lanewise::sim
