#pragma once

// The state of a block while it runs.

#include <deque>

#include "simulator/arithmetic/row_code.hpp"
#include "simulator/machine/grid.hpp"
#include "simulator/machine/lanes.hpp"

namespace lanewise::sim {

// A wide register's two rows are read as 64-bit lanes.
using WideLane [[gnu::may_alias]] = u64;

// A subgroup's registers: a row of lanes for each, so that the host's vector unit can work on it.
class RegisterFile {
 public:
  RegisterFile(const Program& program, u32 width);

  [[nodiscard]] u32* words() { return words_.data(); }
  [[nodiscard]] std::span<const u32> all() const { return words_; }
  [[nodiscard]] const u32* row(Register value) const {
    return &words_[std::size_t{value.row()} * stride_];
  }
  [[nodiscard]] u32* row(Register value) { return &words_[std::size_t{value.row()} * stride_]; }

  [[nodiscard]] u64 get(Register value, u32 lane) const {
    return value.is_wide() ? reinterpret_cast<const WideLane*>(row(value))[lane] : row(value)[lane];
  }
  void set(Register value, u32 lane, u64 bits) {
    if (value.is_wide()) {
      reinterpret_cast<WideLane*>(row(value))[lane] = bits;
    } else {
      row(value)[lane] = static_cast<u32>(bits);
    }
  }

  // With one defined value.
  void fill(Register value, Lanes lanes, u64 bits) {
    lanes.for_each([&](u32 lane) { set(value, lane, bits); });
    define(value, lanes);
  }

  // The lanes in which a register has undefined bits.
  [[nodiscard]] const u8* any_tainted() const { return any_tainted_.data(); }
  [[nodiscard]] Lanes tainted(Register value) const {
    return any_tainted_[value.row()] != 0 ? taints_[value.row()]->lanes : Lanes();
  }
  [[nodiscard]] Taint taint(Register value, u32 lane) const {
    return tainted(value).has(lane) ? taints_[value.row()]->each[lane] : Taint{};
  }
  void set_taint(Register value, u32 lane, const Taint& taint);
  void define(Register value, Lanes lanes);
  void define_all();

 private:
  struct Taints {
    Lanes lanes;
    std::vector<Taint> each;
  };

  u32 stride_;
  std::vector<u32> words_;
  std::vector<u8> any_tainted_;
  std::vector<std::unique_ptr<Taints>> taints_;
};

// A strand is those lanes of one subgroup that are at the same instruction, and so run together.
struct Strand {
  enum class State : u8 {
    ready,
    gave_way,  // It spins, so the warp's other lanes go first.
    at_barrier,
    at_collective,
    at_uniform_check,
  };

  u32 pc = 0;
  Lanes lanes;
  State state = State::ready;
};

struct Subgroup {
  u32 number = 0;
  Lanes launched;
  Lanes live;
  RegisterFile registers;
  std::vector<Strand> strands;  // in the order of the code

  Lanes ended;            // have left by Departure::reaches_the_end
  u64 activity_seen = 0;  // in memory, when it last looped
  u32 last_exit = 0;      // where the lowest lane that has left did so
  u64 iterations = 0;     // of all its loops
  u32 arrivals = 0;       // a bit for each barrier that has counted it, and is not yet full
};

// A seat is a place for one resident block, like a block slot of an SM. This is made once for each
// seat, and used for one block after another.
struct Block {
  Block(const Grid& grid, u32 seat);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void start(const Grid& grid, u64 index, u64 started_before);

  // Counted as for Grid::allocation_at.
  [[nodiscard]] const Window& window(u32 which) const {
    return which < regions ? windows[which] : memory[which - regions].window;
  }

  // The window that an address lies in or near, or kNone, and its offset there.
  [[nodiscard]] std::pair<u32, u64> locate(u64 address) const;

  // Equal for equal states, memory that other threads can change aside.
  [[nodiscard]] u64 fingerprint() const;

  u32 seat;
  const AddressSpace& memory;
  u64 number = 0;  // in the grid
  u64 serial = 0;  // among the blocks that its machine has started
  std::vector<Subgroup> subgroups;
  std::deque<Storage> own_memory;
  std::vector<Window> windows;  // of the program's regions
  u32 regions = 0;
};

}  // namespace lanewise::sim
