#pragma once

#include "simulator/machine/conditions.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

struct ImageStep;

// Runs blocks of one launch on one core. A subgroup runs an instruction for all of a strand's lanes
// at once, and always runs its hindmost strand, so lanes meet again as soon as their paths do.
class Machine {
 public:
  Machine(const Executable& executable, const Grid& grid, const Conditions& conditions,
          std::vector<Observer*> observers);

  // Runs `count` blocks, which may wait for one another. It may be called again, for others. Throws
  // Unsupported, OutOfBudget and NeedsOrder.
  Ending run(u64 count, const std::function<u64(u64 position)>& block_at);

  [[nodiscard]] const Usage& usage() const { return usage_; }
  [[nodiscard]] u64 blocks_started() const { return started_blocks_; }
  // By pc, and at least for the start of each basic block: whether any lane has come there.
  [[nodiscard]] const std::vector<u8>& entered() const { return entered_; }

 private:
  // In schedule.cpp: which block runs, and which of its subgroups.
  struct Resident {
    std::unique_ptr<Block> block;
    u64 work = 0;
    bool has_polled = false;
    u64 changes = 0;       // to memory, when it last ran
    u64 quiet_rounds = 0;  // since the last of them
    u64 fingerprint = 0;
    bool repeats = false;  // It has been in this state before, with the same memory.
  };
  struct BlockStops {};  // thrown where it cannot go on without a value that is unknown

  Resident start_block(u64 number);
  bool take_turn(Resident& resident);
  bool advance(Resident& resident);
  void watch_for_repeat(Resident& resident) const;
  void check_budget(const Block& block) const;
  void require_order() const {
    if (conditions_.side_by_side != nullptr) throw NeedsOrder();
  }

  // In execute.cpp: one subgroup. Each returns true if it stopped only to let others run.
  bool run_subgroup(Block& block, Subgroup& subgroup);
  bool run_strand(Block& block, Subgroup& subgroup, Strand strand);
  bool run_unbranching(Block& block, Subgroup& subgroup, const Step& step);
  bool run_other(Block& block, Subgroup& subgroup, const Step& step);
  u32 take_branch(Subgroup& subgroup, const Step& step, Lanes& lanes);
  bool loop_back(Subgroup& subgroup, Strand strand);
  void unset(Block& block, RegisterFile& registers, const Step& step) const;
  void check_defined(const Step& step, Register value, Use use) const;
  static void park(Subgroup& subgroup, Strand strand);

  // In access.cpp and atomics.cpp.
  static constexpr std::size_t kFirstValue = 2;  // among the operands

  // Where an access lies in its storage.
  struct Target {
    Storage& storage;
    u64 lowest;
    const Places& places;

    [[nodiscard]] u64 of(u32 lane) const { return lowest + places.deltas[lane]; }
    [[nodiscard]] u64 end(const AccessStep& how) const { return lowest + places.reach + how.bytes; }
  };
  void access(RegisterFile& registers, const Step& step);
  bool load_constant(RegisterFile& registers, const Step& step, const AccessStep& how);
  void access_lane_by_lane(RegisterFile& registers, const Step& step, const AccessStep& how);
  void access_offsets(RegisterFile& registers, const Step& step, const AccessStep& how, u32 window,
                      const PerLane<u64>& offsets);
  Step take_stretch(const Step& step, Lanes& rest, const PerLane<u64>& offsets, u32 bytes,
                    Places& places);
  Lanes drop_strays(RegisterFile& registers, const Step& step, const AccessStep& how, u32 window,
                    const PerLane<u64>& offsets);
  Target target_of(const AccessEvent& event);
  void prepare_pages(const AccessEvent& event, const Target& target);
  void access_window(RegisterFile& registers, AccessEvent& event);
  void note_progress(const AccessEvent& event);
  static bool is_surely_defined(const AccessEvent& event, const Target& target);
  [[nodiscard]] Taint taint_at(const AccessEvent& event, const Target& target, u32 lane,
                               u32 skipped) const;
  void leave_taint(const AccessEvent& event, const Target& target, u32 lane, u32 skipped,
                   const Taint& taint) const;
  void load(RegisterFile& registers, const AccessEvent& event, const Target& target);
  Lanes store(RegisterFile& registers, const AccessEvent& event, const Target& target);
  void update(RegisterFile& registers, AccessEvent& event, const Target& target);
  void update_with_taints(RegisterFile& registers, AccessEvent& event, const Target& target);

  // In weak_memory.cpp.
  void access_weakly(RegisterFile& registers, const Step& step);

  // In images.cpp.
  struct Readings;
  void use_image(RegisterFile& registers, const Step& step);
  template <class Touch>
  void touch_texels(const ImageStep& on, Lanes lanes, const PerLane<u64>& offsets,
                    const Touch& touch);
  void read_tap(const ImageStep& on, u32 tap, Readings& read);
  bool step_outside(const ImageStep& on, u32 lane, std::string_view verb) const;
  void read_image(RegisterFile& registers, const ImageStep& on);
  void write_image(const RegisterFile& registers, const ImageStep& on);
  [[nodiscard]] std::optional<u64> offset_of_texel(const ImageStep& on, u32 lane) const;
  void query_image(RegisterFile& registers, const ImageStep& on) const;

  // In heap_calls.cpp.
  void call_heap(RegisterFile& registers, const Step& step);

  // In meet.cpp: lanes that wait for one another.
  bool arrive_at_collective(Subgroup& subgroup, const Step& step);
  bool release_collectives(Block& block, Subgroup& subgroup, bool by_force);
  void run_together(Subgroup& subgroup, std::span<const Step> parts);
  bool release_uniform_checks(Block& block, bool all);
  void check_rule(const Step& step) const;
  void break_deadlock(Block& block);
  void collect(const Block& block, const Subgroup& subgroup, Strand::State state);
  static void resume(Subgroup& subgroup, const Step& step);

  // In barriers.cpp: the barriers of a block.
  bool release_barriers(Block& block, bool by_force);
  bool pass_barrier_of_all(Block& block);
  bool pass_counted_barrier(Block& block, const Step& first);
  bool count_arrival(Block& block, const Step& first);
  void pass_barrier(Block& block, std::span<const Step> steps);

  template <class... Parameters, class... Arguments>
  void tell(void (Observer::*event)(Parameters...), Arguments&&... arguments) const {
    for (Observer* observer : observers_) (observer->*event)(arguments...);
  }

  const Executable& executable_;
  const Grid& grid_;
  const Program& program_;
  Conditions conditions_;
  std::vector<Observer*> observers_;
  std::vector<Observer*> access_observers_;
  bool reports_steps_ = false;
  bool is_weak_ = conditions_.reverses_atomics || conditions_.weak_memory != nullptr;
  std::vector<u8> entered_ = std::vector<u8>(program_.code.size());
  u32 row_lanes_;
  const VectorUnit& unit_ = widest_vector_unit();
  u64 room_;  // for resident blocks

  Usage usage_;
  std::vector<std::unique_ptr<Block>> vacant_;
  u32 seats_ = 0;
  u64 started_blocks_ = 0;
  u64 finished_blocks_ = 0;
  bool is_partial_;     // Some blocks never run, or have stopped.
  u64 changes_ = 0;     // how many stores have changed memory that threads share
  u64 activity_ = 0;    // and how many accesses may have
  u64 polls_ = 0;       // how many loads could be waiting for one
  u64 polls_seen_ = 0;  // by the end of the last iteration
  u32 turn_left_ = 0;   // iterations, before the subgroup lets others run
  bool has_trapped_ = false;

  u32 lane_count_ = 0;             // of the strand that runs
  std::array<Places, 16> places_;  // where accesses went last, by their numbers
  Places local_places_;
  std::vector<Step> waiting_;
};

// Runs a collective other than a barrier, for all the lanes of `parts` together. Returns the
// work that it took beyond the usual.
u64 run_collective(RegisterFile& registers, std::span<const Step> parts);
u64 multiply_matrices(RegisterFile& registers, const Step& step);

}  // namespace lanewise::sim
