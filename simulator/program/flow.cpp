#include "simulator/program/flow.hpp"

#include <algorithm>
#include <map>

#include "common/error.hpp"

namespace lanewise::sim {
namespace {

template <class End, class Visit>
void for_each_target(End& end, const Visit& visit) {
  if (end.op == Op::jump || end.op == Op::branch) visit(end.target);
  if (end.op == Op::branch) visit(end.other);
}

std::vector<BasicBlock> split_at_labels(std::vector<Instruction> code, const std::string& name) {
  std::vector<BasicBlock> blocks(1);
  std::map<u32, u32> numbers;
  for (Instruction& instruction : code) {
    if (instruction.op == Op::label) {
      numbers[instruction.target] = static_cast<u32>(blocks.size() - 1);
      continue;
    }
    blocks.back().push_back(std::move(instruction));
    if (ends_block(blocks.back().back().op)) blocks.emplace_back();
  }
  blocks.pop_back();
  for (BasicBlock& block : blocks) {
    for_each_target(block.back(), [&](u32& target) {
      if (!numbers.contains(target)) throw InputError("{} branches to a label that it lacks", name);
      target = numbers[target];
    });
  }
  return blocks;
}

// Only forward: lanes must still meet at the empty block that ends an iteration.
void skip_empty_blocks(std::vector<BasicBlock>& blocks) {
  for (std::size_t number = blocks.size(); number-- > 0;) {
    for_each_target(blocks[number].back(), [&](u32& target) {
      const Instruction& first = blocks[target].front();
      if (target > number && first.op == Op::jump && first.target > target) target = first.target;
    });
  }
}

// How many reachable branches lead to each block. The start counts as one.
std::vector<u32> count_entries(const std::vector<BasicBlock>& blocks) {
  std::vector<u32> entries(blocks.size());
  entries[0] = 1;
  for (std::vector<u32> waiting{0}; !waiting.empty();) {
    const u32 number = waiting.back();
    waiting.pop_back();
    for_each_target(blocks[number].back(), [&](u32 target) {
      if (entries[target]++ == 0) waiting.push_back(target);
    });
  }
  return entries;
}

bool has_effect(Op op) { return !is_computation(op) && op != Op::unset && op != Op::clock; }

}  // namespace

std::vector<BasicBlock> basic_blocks(std::vector<Instruction> code, const std::string& name) {
  std::vector<BasicBlock> blocks = split_at_labels(std::move(code), name);
  skip_empty_blocks(blocks);
  const std::vector<u32> entries = count_entries(blocks);

  std::vector<BasicBlock> kept;
  std::vector<u32> numbers(blocks.size());
  for (u32 number = 0; number < blocks.size(); ++number) {
    if (entries[number] == 0) continue;
    const bool continues = !kept.empty() && entries[number] == 1 &&
                           kept.back().back().op == Op::jump && kept.back().back().target == number;
    if (continues) {
      kept.back().pop_back();
      std::ranges::move(blocks[number], std::back_inserter(kept.back()));
    } else {
      kept.push_back(std::move(blocks[number]));
    }
    numbers[number] = static_cast<u32>(kept.size() - 1);
  }
  for (BasicBlock& block : kept)
    for_each_target(block.back(), [&](u32& target) { target = numbers[target]; });
  return kept;
}

std::vector<Instruction> straight_code(std::vector<BasicBlock> blocks) {
  std::vector<Instruction> code;
  std::vector<u32> starts;
  for (BasicBlock& block : blocks) {
    starts.push_back(static_cast<u32>(code.size()));
    std::ranges::move(block, std::back_inserter(code));
  }
  for (Instruction& instruction : code)
    for_each_target(instruction, [&](u32& target) { target = starts[target]; });
  return code;
}

Liveness::Liveness(const std::vector<BasicBlock>& blocks, u32 registers, bool keeps_all)
    : keeps_all_(keeps_all), index_(registers, kLocal), live_locals_(registers) {
  constexpr std::size_t kMostWords = std::size_t{1} << 25;
  u32 crossing = 0;
  std::vector<const BasicBlock*> written_in(registers);
  for (const BasicBlock& block : blocks) {
    for (const Instruction& instruction : block) {
      for (const Register read : instruction.in) {
        if (written_in[read.row()] != &block && !crosses_blocks(read))
          index_[read.row()] = crossing++;
      }
      for (const Register written : instruction.out) written_in[written.row()] = &block;
    }
  }
  if ((crossing / 64 + 1) * blocks.size() > kMostWords)
    throw Unsupported("the code has too many branches");

  live_before_.assign(blocks.size(), Bits(crossing / 64 + 1));
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t number = blocks.size(); number-- > 0;) {
      Bits live = live_after(blocks[number]);
      for (std::size_t i = blocks[number].size(); i-- > 0;) step_back(blocks[number][i], live);
      changed = changed || live != live_before_[number];
      live_before_[number] = std::move(live);
    }
  }
}

bool Liveness::is_live_at_start(Register value) const {
  const u32 index = index_[value.row()];
  return index != kLocal && (live_before_[0][index / 64] >> (index % 64) & 1) != 0;
}

void Liveness::remove_dead_code(std::vector<BasicBlock>& blocks) {
  for (BasicBlock& block : blocks) {
    Bits live = live_after(block);
    BasicBlock kept;
    for (std::size_t i = block.size(); i-- > 0;) {
      if (step_back(block[i], live)) kept.push_back(std::move(block[i]));
    }
    block.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
  }
}

Liveness::Bits Liveness::live_after(const BasicBlock& block) const {
  Bits live(live_before_[0].size());
  for_each_target(block.back(), [&](u32 target) {
    for (std::size_t word = 0; word < live.size(); ++word) live[word] |= live_before_[target][word];
  });
  return live;
}

bool Liveness::step_back(const Instruction& instruction, Bits& live) {
  bool is_needed = has_effect(instruction.op) || (keeps_all_ && instruction.op != Op::unset);
  for (const Register written : instruction.out)
    is_needed = exchange(written, false, live) || is_needed;
  if (!is_needed) return false;
  for (const Register read : instruction.in) exchange(read, true, live);
  return true;
}

bool Liveness::exchange(Register value, bool is_live, Bits& live) {
  const u32 index = index_[value.row()];
  if (index == kLocal) {
    const bool was_live = live_locals_[value.row()];
    live_locals_[value.row()] = is_live;
    return was_live;
  }
  const u64 bit = u64{1} << (index % 64);
  const bool was_live = (live[index / 64] & bit) != 0;
  live[index / 64] = is_live ? live[index / 64] | bit : live[index / 64] & ~bit;
  return was_live;
}

}  // namespace lanewise::sim
