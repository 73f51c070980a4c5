// Subgroup operations: ballots, matches, shuffles, reductions and products of matrices.

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

class Collective {
 public:
  Collective(RegisterFile& registers, std::span<const Step> parts)
      : registers_(registers), parts_(parts), instruction_(parts[0].instruction()) {
    for (const Step& part : parts) {
      const Register value = part.instruction().in[1];
      lanes_ |= part.lanes;
      part.lanes.for_each([&](u32 lane) { values_[lane] = registers.get(value, lane); });
      (registers.tainted(value) & part.lanes).for_each([&](u32 lane) {
        taints_.resize(kMostLanes);
        taints_[lane] = registers.taint(value, lane);
        tainted_ |= Lanes::only(lane);
      });
    }
  }

  void ballot() {
    const Lanes set = lanes_.where([&](u32 lane) { return values_[lane] != 0; });
    for (const Step& part : parts_) give_lanes(part, part.lanes, set, tainted_);
  }

  void match() {
    for (Lanes rest = lanes_; rest;) {
      const u64 value = values_[rest.first()];
      const Lanes alike = rest.where([&](u32 lane) { return values_[lane] == value; });
      for (const Step& part : parts_) {
        give_lanes(part, (part.lanes & alike) - tainted_, alike, tainted_);
        give_lanes(part, part.lanes & alike & tainted_, alike, lanes_);
      }
      rest -= alike;
    }
  }

  void shuffle() {
    for (const Step& part : parts_) {
      const Register out = part.instruction().out[0];
      const Register from = part.instruction().in[2];
      const Lanes lost = registers_.tainted(from);
      part.lanes.for_each([&](u32 lane) {
        const u64 source = registers_.get(from, lane);
        const u64 bits = mask_of(part.instruction().type);
        if (lost.has(lane)) {
          registers_.set_taint(out, lane, {bits, registers_.taint(from, lane).origin});
        } else if (!lanes_.has(source)) {
          registers_.set_taint(out, lane, {bits, {part.actor(lane), source}});
        } else if (tainted_.has(source)) {
          registers_.set_taint(out, lane, taints_[source]);
        } else {
          registers_.define(out, Lanes::only(lane));
        }
        registers_.set(out, lane, lanes_.has(source) ? values_[source] : 0);
      });
    }
  }

  void reduce() {
    PerLane<u64> keys;
    for (const Step& part : parts_) {
      part.lanes.for_each(
          [&](u32 lane) { keys[lane] = registers_.get(part.instruction().in[2], lane); });
    }
    for (Lanes rest = lanes_; rest;) {
      const Lanes group = rest.where([&](u32 lane) { return keys[lane] == keys[rest.first()]; });
      reduce_group(group);
      rest -= group;
    }
    for (const Step& part : parts_) {
      const Register out = part.instruction().out[0];
      registers_.define(out, part.lanes);
      part.lanes.for_each([&](u32 lane) {
        registers_.set(out, lane, values_[lane]);
        if (tainted_) registers_.set_taint(out, lane, taints_[lane]);
      });
    }
  }

 private:
  // Writes a set of lanes, of which `unknown` are undefined, to the results of `to`.
  void give_lanes(const Step& part, Lanes to, Lanes set, Lanes unknown) {
    const Registers& out = part.instruction().out;
    for (std::size_t word = 0; word < out.size(); ++word) {
      registers_.define(out[word], to);
      to.for_each([&](u32 lane) {
        registers_.set(out[word], lane, set.word(word));
        if (unknown.word(word) != 0)
          registers_.set_taint(out[word], lane,
                               {unknown.word(word), taints_[tainted_.first()].origin});
      });
    }
  }

  void combine_into(u32 to, u32 first, u32 second) {
    if (tainted_) {
      taints_[to] = taint_of(
          combine_.op, combine_,
          {Operand{values_[first], taints_[first]}, Operand{values_[second], taints_[second]}});
    }
    values_[to] = evaluate(combine_, values_[first], values_[second], 0);
  }

  void move_to(u32 to, u32 from) {
    values_[to] = values_[from];
    if (tainted_) taints_[to] = taints_[from];
  }

  // The order matters only to floats: as a tree, as NVIDIA has it, or one lane after another.
  void reduce_group(Lanes group) {
    PerLane<u32> members;
    u32 count = 0;
    group.for_each([&](u32 lane) { members[count++] = lane; });
    const auto scan = instruction_.get<Scan>();
    if (!is_float(instruction_.type) || instruction_.accuracy != Accuracy::rounded) {
      for (u32 i = 1; i < count; ++i) combine_into(members[i], members[i - 1], members[i]);
    } else {
      for (u32 gap = 1; gap < count; gap *= 2) {
        for (u32 i = count - 1; i >= gap; --i)
          combine_into(members[i], members[i - gap], members[i]);
      }
    }
    if (scan == Scan::inclusive) return;
    for (u32 i = count - 1; i > 0; --i) {
      scan == Scan::total ? move_to(members[i - 1], members[i])
                          : move_to(members[i], members[i - 1]);
    }
    if (scan == Scan::total) return;
    values_[members[0]] = registers_.get(instruction_.in[3], members[0]);
    if (tainted_) taints_[members[0]] = {};
  }

  RegisterFile& registers_;
  std::span<const Step> parts_;
  const Instruction& instruction_;
  Instruction combine_{
      .op = instruction_.combine, .type = instruction_.type, .flushes = instruction_.flushes};
  Lanes lanes_;
  Lanes tainted_;
  PerLane<u64> values_;
  std::vector<Taint> taints_;  // by lane, if any is tainted
};

}  // namespace

u64 run_collective(RegisterFile& registers, std::span<const Step> parts) {
  const Op op = parts[0].instruction().op;
  if (op == Op::matrix_product) return multiply_matrices(registers, parts[0]);
  Collective collective(registers, parts);
  if (op == Op::ballot) collective.ballot();
  if (op == Op::match) collective.match();
  if (op == Op::shuffle) collective.shuffle();
  if (op == Op::reduce) collective.reduce();
  return 0;
}

}  // namespace lanewise::sim
