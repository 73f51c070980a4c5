#pragma once

// What must be known of a whole routine before any of it is lowered: its blocks, and where each of
// its variables is kept.

#include <set>
#include <span>

#include "simulator/ptx/block_order.hpp"
#include "simulator/ptx/opcodes.hpp"

namespace lanewise::sim::ptx {

// Some bytes of a variable, which one register holds.
struct Cell {
  u32 variable = 0;
  u64 offset = 0;
  u32 bytes = 0;
  // One statement writes it, on every path to each read. So it can be the value that is written.
  bool is_set_once = false;
  bool may_be_unset = false;

  [[nodiscard]] Scalar type() const { return integer_type(8 * bytes); }
};

// A register is one cell. A parameter or a local variable is kept in cells too, if the code takes
// no address of it.
struct Home {
  enum class Kind : u8 { not_covered, cells, local, shared, kernel_parameter };

  Kind kind = Kind::not_covered;
  u32 first_cell = 0;
  u32 end_cell = 0;
  u64 frame_offset = 0;  // of local memory, if the routine has a frame
};

struct Survey {
  // With `keeps_locals`, local variables all stay in memory.
  Survey(const Module& module, const Routine& surveyed, bool keeps_locals);

  // The statements of a block. The last block has none, and returns.
  [[nodiscard]] std::span<const Statement> block(u32 number) const;
  // The cells that these bytes of a variable lie in, as a range of their numbers.
  [[nodiscard]] std::pair<u32, u32> cells_at(u32 variable, u64 offset, u64 bytes) const;

  const Routine* routine;
  std::unique_ptr<Body> own_body;  // if it is not the module's
  const Body* body;

  std::vector<std::size_t> starts;           // of the blocks
  std::vector<std::vector<u32>> successors;  // What it falls through to comes last.
  std::vector<Placed> order;

  std::vector<Home> homes;  // for each of the body's variables
  std::vector<Cell> cells;
  u64 frame_bytes = 0;
};

// In `call (results), target, (arguments)`, each list is optional.
struct CallOperands {
  explicit CallOperands(const Statement& call);

  std::span<const Operand> results;
  const Operand* target = nullptr;
  std::span<const Operand> arguments;
};

}  // namespace lanewise::sim::ptx
