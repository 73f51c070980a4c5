#include "simulator/program/repeats.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>
#include <utility>

namespace lanewise::sim {
namespace {

// By row: whether it is given, or is set by one instruction that comes before every use.
std::vector<bool> single_values(const std::vector<BasicBlock>& blocks, const Program& program,
                                u32 registers) {
  std::vector<u32> writes(registers);
  for (const BasicBlock& block : blocks) {
    for (const Instruction& instruction : block) {
      for (const Register out : instruction.out)
        writes[out.row()] += instruction.op == Op::unset ? 2 : 1;
    }
  }
  const Liveness liveness(blocks, registers, true);
  std::vector<bool> is_single(registers);
  for (u32 row = 0; row < registers; ++row)
    is_single[row] = writes[row] == 1 && !liveness.is_live_at_start({2 * row});
  is_single[0] = true;
  for (const auto& [held, bits] : program.constants) is_single[held.row()] = true;
  for (const auto& [held, which] : program.built_ins) is_single[held.row()] = true;
  return is_single;
}

// An undefined_if names its own line in a finding, so it stays where it is.
bool can_move(const Instruction& instruction) {
  return is_computation(instruction.op) && instruction.op != Op::undefined_if;
}

class ValueReuse {
 public:
  ValueReuse(const std::vector<BasicBlock>& blocks, Program& program, u32& registers)
      : program_(program),
        registers_(registers),
        is_single_(single_values(blocks, program, registers)),
        written_at_(registers) {
    values_[0] = 0;
    for (const auto& [held, bits] : program.constants) {
      values_[held.row()] = bits;
      constants_[{held.is_wide(), bits}] = held;
    }
  }

  void simplify(BasicBlock& block) {
    at_hand_.clear();
    for (Instruction& instruction : block) {
      for (Register& read : instruction.in) {
        if (const auto found = originals_.find(read.row()); found != originals_.end())
          read = found->second;
      }
      if (is_computation(instruction.op)) simplify(instruction);
      ++now_;
      for (const Register out : instruction.out) written_at_[out.row()] = now_;
    }
  }

 private:
  using Key = std::array<u64, 7>;

  void simplify(Instruction& instruction) {
    const Register out = instruction.out[0];
    std::optional<Register> same = known_result(instruction);
    if (!same && can_move(instruction)) {
      const auto [earlier, is_new] = at_hand_.try_emplace(key_of(instruction), out);
      if (!is_new) same = earlier->second;
      if (is_new && !is_single_[out.row()]) at_hand_.erase(earlier);
    }
    if (!same || same->is_wide() != out.is_wide()) return;
    instruction = {.op = Op::copy,
                   .type = out.is_wide() ? Scalar::u64 : Scalar::u32,
                   .out = {out},
                   .in = {*same},
                   .place = instruction.place};
    if (is_single_[out.row()] && is_single_[same->row()]) originals_[out.row()] = *same;
  }

  std::optional<Register> known_result(const Instruction& instruction) {
    const Registers& in = instruction.in;
    const auto is_known = [&](Register held) { return values_.contains(held.row()); };
    const auto value = [&](std::size_t i) { return i < in.size() ? values_.at(in[i].row()) : 0; };
    switch (instruction.op) {
      case Op::copy: return in[0];
      case Op::offset_of: return std::nullopt;
      case Op::undefined_if:
        return is_known(in[1]) && value(1) == 0 ? std::optional(in[0]) : std::nullopt;
      case Op::select:
        return is_known(in[0]) ? std::optional(in[value(0) != 0 ? 1 : 2]) : std::nullopt;
      default: break;
    }
    if (!std::ranges::all_of(in, is_known)) return std::nullopt;
    return constant(instruction.out[0].is_wide(),
                    evaluate(instruction, value(0), value(1), value(2)));
  }

  Register constant(bool is_wide, u64 bits) {
    const u32 width_bit = is_wide ? 1 : 0;
    if (bits == 0) return {width_bit};
    const auto [found, is_new] = constants_.try_emplace({is_wide, bits});
    if (is_new) {
      found->second =
          program_.constants.emplace_back(Register{2 * registers_++ + width_bit}, bits).first;
      values_[found->second.row()] = bits;
      is_single_.push_back(true);
      written_at_.push_back(0);
    }
    return found->second;
  }

  // Equal for computations that give one result.
  [[nodiscard]] Key key_of(const Instruction& at) const {
    Key key{};
    for (const u64 part :
         {u64(at.op), u64(at.type), u64(at.from), u64(at.rounding), u64(at.accuracy),
          u64{at.errs_other_way}, u64{at.flushes}, u64{at.saturates}})
      key[0] = key[0] << 8 | part;
    key[1] = at.get<Outcomes>().bits | u64(at.get<Function>()) << 32;
    if (at.op == Op::offset_of) {
      const Access& access = program_.access_of(at);
      key = {key[0], access.region, access.stride, access.count};
    }
    for (std::size_t i = 0; i < at.in.size(); ++i)
      key.at(4 + i) = u64{written_at_[at.in[i].row()]} << 32 | at.in[i].code;
    return key;
  }

  Program& program_;
  u32& registers_;
  std::vector<bool> is_single_;
  std::vector<u32> written_at_;  // by row
  u32 now_ = 0;
  std::unordered_map<u32, u64> values_;          // of the constants, by row
  std::unordered_map<u32, Register> originals_;  // of the copies, by row
  std::map<std::pair<bool, u64>, Register> constants_;
  std::map<Key, Register> at_hand_;
};

// The first and the last block that lead to one.
struct Entries {
  u32 first = kNone;
  u32 last = 0;
};

std::vector<Entries> entries_of(const std::vector<BasicBlock>& blocks) {
  std::vector<Entries> entries(blocks.size());
  for (u32 from = 0; from < blocks.size(); ++from) {
    const auto add = [&](u32 to) { entries[to] = {std::min(entries[to].first, from), from}; };
    const Instruction& end = blocks[from].back();
    if (end.op == Op::jump || end.op == Op::branch) add(end.target);
    if (end.op == Op::branch) add(end.other);
  }
  return entries;
}

// Whether the blocks from `head` to the last that leads back to it are entered only from the block
// before.
bool is_plain_loop(const std::vector<Entries>& entries, u32 head) {
  const u32 tail = entries[head].last;
  return tail >= head && entries[head].first == head - 1 &&
         std::all_of(entries.begin() + head + 1, entries.begin() + tail + 1,
                     [&](Entries each) { return each.first >= head && each.last <= tail; });
}

// By row. A finding names the line that first reads such a value.
std::vector<bool> unset_values(const std::vector<BasicBlock>& blocks, u32 registers) {
  std::vector<bool> may_be_unset(registers);
  for (const BasicBlock& block : blocks) {
    for (const Instruction& instruction : block) {
      if (instruction.op == Op::unset ||
          (instruction.op == Op::copy && may_be_unset[instruction.in[0].row()])) {
        for (const Register out : instruction.out) may_be_unset[out.row()] = true;
      }
    }
  }
  return may_be_unset;
}

// `changes_in` has, by row, the last loop that was seen to write it.
void hoist(BasicBlock& before, std::span<BasicBlock> loop, u32 head,
           const std::function<bool(const Instruction&)>& may_go, std::vector<u32>& changes_in) {
  for (const BasicBlock& block : loop) {
    for (const Instruction& instruction : block) {
      for (const Register out : instruction.out) changes_in[out.row()] = head;
    }
  }
  const auto changes = [&](Register held) { return changes_in[held.row()] == head; };
  const Instruction entry = before.back();
  before.pop_back();
  for (BasicBlock& block : loop) {
    for (Instruction& instruction : std::exchange(block, {})) {
      const bool moves = may_go(instruction) && std::ranges::none_of(instruction.in, changes);
      if (moves) {
        changes_in[instruction.out[0].row()] = 0;
        instruction.place = entry.place;  // Its own line may never run.
      }
      (moves ? before : block).push_back(std::move(instruction));
    }
  }
  before.push_back(entry);
}

}  // namespace

void reuse_values(std::vector<BasicBlock>& blocks, Program& program, u32& registers) {
  ValueReuse reuse(blocks, program, registers);
  for (BasicBlock& block : blocks) reuse.simplify(block);
}

void hoist_from_loops(std::vector<BasicBlock>& blocks, const Program& program, u32 registers) {
  const std::vector<bool> is_single = single_values(blocks, program, registers);
  const std::vector<bool> may_be_unset = unset_values(blocks, registers);
  const auto may_go = [&](const Instruction& instruction) {
    return can_move(instruction) && is_single[instruction.out[0].row()] &&
           std::ranges::none_of(instruction.in,
                                [&](Register read) { return may_be_unset[read.row()]; });
  };
  const std::vector<Entries> entries = entries_of(blocks);
  std::vector<u32> changes_in(registers);
  for (auto head = static_cast<u32>(blocks.size()); head-- > 1;) {  // inner loops first
    if (!is_plain_loop(entries, head)) continue;
    hoist(blocks[head - 1], std::span(blocks).subspan(head, entries[head].last - head + 1), head,
          may_go, changes_in);
  }
}

}  // namespace lanewise::sim
