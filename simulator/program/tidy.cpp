#include "simulator/program/tidy.hpp"

#include <algorithm>
#include <utility>

#include "simulator/program/flow.hpp"
#include "simulator/program/line_marks.hpp"
#include "simulator/program/repeats.hpp"

namespace lanewise::sim {
namespace {

class Tidier {
 public:
  Tidier(Program& program, u32 registers)
      : program_(program),
        blocks_(basic_blocks(std::move(program.code), program.name)),
        registers_(registers) {}

  void run(const Tidying& tidying) && {
    const LineMarker marker(blocks_);
    const auto simplify = [&] {
      propagate_copies();
      Liveness(blocks_, registers_, tidying.keeps_every_line).remove_dead_code(blocks_);
      if (!tidying.keeps_every_line) write_in_place();
    };
    simplify();
    if (!program_.is_cuda() && rewrite_uses(Op::add, tidying.cancels, &Tidier::append_cancelled))
      simplify();
    if (rewrite_uses(Op::multiply, tidying.fuses, &Tidier::append_as_fma)) simplify();
    // After fusing, which must see the code as it is written.
    if (!program_.is_cuda() && !tidying.keeps_every_line) {
      reuse_values(blocks_, program_, registers_);
      simplify();
      hoist_from_loops(blocks_, program_, registers_);
    }
    mark_unused_parts();
    const Liveness liveness(blocks_, registers_, true);
    unset_what_is_never_written(liveness);
    assign_rows(liveness);
    program_.marks = marker.marks(blocks_, program_);
    program_.code = straight_code(std::move(blocks_));
  }

 private:
  template <class Visit>
  void for_each_instruction(const Visit& visit) {
    for (BasicBlock& block : blocks_) std::ranges::for_each(block, visit);
  }

  // Within a block, reads the original of a copy while that is unchanged.
  void propagate_copies() {
    struct Copy {
      Register original;
      u64 time = 0;
    };
    std::vector<Copy> copies(registers_);
    std::vector<u64> written_at(registers_);
    u64 now = 0;
    for (BasicBlock& block : blocks_) {
      const u64 start = ++now;
      for (Instruction& instruction : block) {
        for (Register& read : instruction.in) {
          const Copy& copy = copies[read.row()];
          if (copy.time > start && copy.time == written_at[read.row()] &&
              copy.time > written_at[copy.original.row()]) {
            read = copy.original;
          }
        }
        ++now;
        for (const Register written : instruction.out) written_at[written.row()] = now;
        if (is_plain_copy(instruction)) copies[instruction.out[0].row()] = {instruction.in[0], now};
      }
    }
  }

  static bool is_plain_copy(const Instruction& instruction) {
    return instruction.op == Op::copy &&
           instruction.out[0].is_wide() == instruction.in[0].is_wide();
  }

  [[nodiscard]] std::vector<u32> count_each(Registers Instruction::*list) {
    std::vector<u32> counts(registers_);
    for_each_instruction([&](const Instruction& instruction) {
      for (const Register named : instruction.*list) ++counts[named.row()];
    });
    return counts;
  }

  // `t = a + b; v = t` becomes `v = a + b`, if nothing else reads t.
  void write_in_place() {
    const std::vector<u32> reads = count_each(&Instruction::in);
    for (BasicBlock& block : blocks_) {
      BasicBlock kept;
      for (Instruction& instruction : block) {
        const bool joins = is_plain_copy(instruction) && !kept.empty() &&
                           kept.back().out == instruction.in && reads[instruction.in[0].row()] == 1;
        if (joins) {
          kept.back().out = instruction.out;
        } else {
          kept.push_back(std::move(instruction));
        }
      }
      block = std::move(kept);
    }
  }

  // Compilers load all of a vector of which the source reads x, y and z.
  void mark_unused_parts() {
    std::vector<BasicBlock> needed = blocks_;  // A trace keeps dead code.
    Liveness(needed, registers_, false).remove_dead_code(needed);
    std::vector<bool> is_read(registers_);
    for (const BasicBlock& block : needed) {
      for (const Instruction& instruction : block) {
        for (const Register read : instruction.in) is_read[read.row()] = true;
      }
    }
    for_each_instruction([&](const Instruction& load) {
      if (load.op != Op::load || program_.access_of(load).image) return;
      u32 unused = 0;
      for (std::size_t part = 0; part < load.out.size(); ++part)
        unused |= is_read[load.out[part].row()] ? 0 : 1U << part;
      if (unused != low_mask(load.out.size())) program_.access_of(load).unused_parts = unused;
    });
  }

  Register fresh_like(Register model) { return {2 * registers_++ + model.code % 2}; }

  // By row, with copies of their operands, since the originals may change afterwards.
  using Producers = std::map<u32, Instruction>;
  using Rewrite = bool (Tidier::*)(const Instruction&, const Producers&, BasicBlock&);

  // Offers `rewrite` each instruction that may use the result of a float `op`. Whether or not it is
  // wanted, the program notes that a GPU's compiler has the choice.
  bool rewrite_uses(Op op, bool is_wanted, Rewrite rewrite) {
    const std::vector<u32> writes = count_each(&Instruction::out);
    Producers producers;
    for_each_instruction([&](const Instruction& instruction) {
      if (instruction.op != op || !instruction.may_fuse || writes[instruction.out[0].row()] != 1)
        return;
      producers[instruction.out[0].row()] = instruction;
      producers[instruction.out[0].row()].in = {fresh_like(instruction.out[0]),
                                                fresh_like(instruction.out[0])};
    });
    if (producers.empty()) return false;

    for (BasicBlock& block : blocks_) {
      BasicBlock rewritten;
      for (const Instruction& instruction : block) {
        if ((this->*rewrite)(instruction, producers, rewritten)) {
          program_.has_float_choices = true;
          continue;
        }
        if (instruction.op == op && producers.contains(instruction.out[0].row())) {
          const Registers& kept = producers[instruction.out[0].row()].in;
          for (const int i : {0, 1})
            rewritten.push_back(like(instruction, Op::copy, kept[i], {instruction.in[i]}));
        }
        rewritten.push_back(instruction);
      }
      if (is_wanted) block = std::move(rewritten);
    }
    return is_wanted;
  }

  // (a + b) - c is b where c has the bits of a. A compiler knows that from two loads of one place,
  // which here only their values show.
  bool append_cancelled(const Instruction& difference, const Producers& sums, BasicBlock& block) {
    if (difference.op != Op::subtract || !difference.may_fuse) return false;
    const auto sum = sums.find(difference.in[0].row());
    if (sum == sums.end() || sum->second.type != difference.type) return false;
    const Instruction on_bits{.type = integer_type(bits_of(difference.type)),
                              .immediate = kEqual,
                              .place = difference.place};
    Register result = fresh_like(difference.out[0]);
    block.push_back(like(difference, Op::subtract, result, difference.in));
    for (const int side : {0, 1}) {
      const Register is_equal = fresh_like({});
      block.push_back(
          like(on_bits, Op::compare, is_equal, {sum->second.in[side], difference.in[1]}));
      block.push_back(like(on_bits, Op::select, side == 0 ? fresh_like(result) : difference.out[0],
                           {is_equal, sum->second.in[1 - side], result}));
      result = block.back().out[0];
    }
    return true;
  }

  // An add that takes a product, the first if both operands are, as NVIDIA's compilers do.
  bool append_as_fma(const Instruction& sum, const Producers& products, BasicBlock& block) {
    if ((sum.op != Op::add && sum.op != Op::subtract) || !sum.may_fuse) return false;
    for (const int side : {0, 1}) {
      const auto product = products.find(sum.in[side].row());
      if (product == products.end() || product->second.type != sum.type) continue;
      Registers in{product->second.in[0], product->second.in[1], sum.in[1 - side]};
      if (sum.op == Op::subtract) {
        const Register sign =
            program_.constants.emplace_back(fresh_like(sum.out[0]), sign_bit_of(sum.type)).first;
        Register& negated = in[side == 0 ? 2 : 0];
        block.push_back(like(sum, Op::bit_xor, fresh_like(sum.out[0]), {negated, sign}));
        negated = block.back().out[0];
      }
      block.push_back(like(sum, Op::fma, sum.out[0], in));
      return true;
    }
    return false;
  }

  static Instruction like(Instruction model, Op op, Register out, Registers in) {
    model.op = op;
    model.out = {out};
    model.in = std::move(in);
    return model;
  }

  // A compiler leaves such a register where its source read a variable that was never set.
  void unset_what_is_never_written(const Liveness& liveness) {
    std::vector<bool> is_given(registers_);
    is_given[0] = true;
    for (const auto& [held, bits] : program_.constants) is_given[held.row()] = true;
    for (const auto& [held, which] : program_.built_ins) is_given[held.row()] = true;
    Instruction unset{Op::unset};
    for_each_instruction([&](const Instruction& instruction) {
      for (const Register read : instruction.in) {
        if (is_given[read.row()] || !liveness.is_live_at_start(read)) continue;
        is_given[read.row()] = true;
        unset.out.push_back(read);
      }
    });
    if (!unset.out.empty()) blocks_[0].insert(blocks_[0].begin(), unset);
  }

  Register take_row(Register value, bool is_shared, Registers& vacant) {
    if (is_shared && !vacant.empty()) {
      const Register row = vacant.back();
      vacant.pop_back();
      return row;
    }
    if (value.is_wide()) program_.rows = round_up(program_.rows, 2);
    return {2 * std::exchange(program_.rows, program_.rows + (value.is_wide() ? 2 : 1)) +
            value.code % 2};
  }

  // Registers that stay within one block share rows, so that the rows fit the host's cache.
  void assign_rows(const Liveness& liveness) {
    std::vector<Register> rows(registers_);
    std::array<Registers, 2> vacant;  // by width
    std::vector<u32> mentions = count_each(&Instruction::in);
    std::ranges::transform(mentions, count_each(&Instruction::out), mentions.begin(), std::plus{});
    for_each_instruction([&](Instruction& instruction) {
      Registers ended;
      for (Registers* list : {&instruction.in, &instruction.out}) {
        for (Register& named : *list) {
          if (named.row() == 0) continue;
          const bool is_shared = !liveness.crosses_blocks(named);
          if (rows[named.row()] == Register{})
            rows[named.row()] = take_row(named, is_shared, vacant.at(named.code % 2));
          if (--mentions[named.row()] == 0 && is_shared) ended.push_back(rows[named.row()]);
          named = rows[named.row()];
        }
      }
      for (const Register row : ended) vacant.at(row.code % 2).push_back(row);
    });

    const auto renumber = [&](auto& given) {
      for (auto& [held, value] : given) held = rows[held.row()];
      std::erase_if(given, [](const auto& unused) { return unused.first == Register{}; });
    };
    renumber(program_.constants);
    renumber(program_.built_ins);
  }

  Program& program_;
  std::vector<BasicBlock> blocks_;
  u32 registers_;
};

}  // namespace

void tidy(Program& program, u32 registers, const Tidying& tidying) {
  Tidier(program, registers).run(tidying);
}

}  // namespace lanewise::sim
