#pragma once

// A program's code as basic blocks, and which registers hold values that are still needed.

#include "simulator/program/instruction.hpp"

namespace lanewise::sim {

// The last instruction ends it. Its targets are the numbers of blocks.
using BasicBlock = std::vector<Instruction>;

// Drops what cannot be reached, and joins blocks that only lead to one another. The order is kept.
std::vector<BasicBlock> basic_blocks(std::vector<Instruction> code, const std::string& name);

// With the targets as positions.
std::vector<Instruction> straight_code(std::vector<BasicBlock> blocks);

class Liveness {
 public:
  // A register is live if an effect depends on it. With `keeps_all`, any use counts.
  Liveness(const std::vector<BasicBlock>& blocks, u32 registers, bool keeps_all);

  // Whether a value passes through it from one block to another.
  [[nodiscard]] bool crosses_blocks(Register value) const { return index_[value.row()] != kLocal; }
  [[nodiscard]] bool is_live_at_start(Register value) const;

  void remove_dead_code(std::vector<BasicBlock>& blocks);

 private:
  static constexpr u32 kLocal = ~u32{0};
  using Bits = std::vector<u64>;

  [[nodiscard]] Bits live_after(const BasicBlock& block) const;

  // Moves `live` to before the instruction, and says whether that is needed.
  bool step_back(const Instruction& instruction, Bits& live);
  bool exchange(Register value, bool is_live, Bits& live);

  bool keeps_all_;
  std::vector<u32> index_;         // by row, among those that cross blocks
  std::vector<bool> live_locals_;  // by row, during a walk through one block
  std::vector<Bits> live_before_;
};

}  // namespace lanewise::sim
