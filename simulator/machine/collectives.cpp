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
    const auto scan = static_cast<Scan>(instruction_.detail);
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

// One matrix of a product, gathered from the lanes.
class Matrix {
 public:
  Matrix(const Step& step, u32 rows, u32 columns, std::span<const Register> shares)
      : rows_(rows),
        columns_(columns),
        width_(step.grid.width),
        by_columns_(step.grid.program->products[step.instruction().detail].by_columns),
        shares_(shares) {}

  [[nodiscard]] std::pair<Register, u32> holder(u32 row, u32 column) const {
    const u32 place = by_columns_ ? column * rows_ + row : row * columns_ + column;
    return {shares_[place / width_], place % width_};
  }

  // By rows. An undefined element leaves its mark on its row and its column.
  std::vector<double> read(const RegisterFile& registers, Scalar type) {
    std::vector<double> values;
    row_taints.resize(rows_);
    column_taints.resize(columns_);
    for (u32 i = 0; i < rows_ * columns_; ++i) {
      const auto [held, lane] = holder(i / columns_, i % columns_);
      values.push_back(to_double(type, registers.get(held, lane)));
      if (registers.tainted(held).has(lane))
        row_taints[i / columns_] = column_taints[i % columns_] = registers.taint(held, lane);
    }
    return values;
  }

  std::vector<Taint> row_taints;
  std::vector<Taint> column_taints;

 private:
  u32 rows_;
  u32 columns_;
  u32 width_;
  bool by_columns_;
  std::span<const Register> shares_;
};

u64 multiply_matrices(RegisterFile& registers, const Step& step) {
  const Instruction& instruction = step.instruction();
  const auto& [m, n, k, a_type, b_type, c_type, by_columns] =
      step.grid.program->products[instruction.detail];
  const u32 width = step.grid.width;
  const auto shares = std::span(instruction.in).subspan(1);
  Matrix a(step, m, k, shares);
  Matrix b(step, k, n, shares.subspan(m * k / width));
  const Matrix c(step, m, n, shares.subspan((m * k + k * n) / width));
  const Matrix result(step, m, n, instruction.out);
  const std::vector<double> left = a.read(registers, a_type);
  const std::vector<double> right = b.read(registers, b_type);

  std::vector<Operand> sums(std::size_t{m} * n);
  const Instruction narrow{.op = Op::convert,
                           .type = instruction.type,
                           .from = is_float(instruction.type) ? Scalar::f64 : Scalar::i64,
                           .rounding = instruction.rounding,
                           .saturates = instruction.saturates};
  for (u32 i = 0; i < m * n; ++i) {
    const auto [held, lane] = c.holder(i / n, i % n);
    double sum = to_double(c_type, registers.get(held, lane));
    for (u32 j = 0; j < k; ++j) sum += left[i / n * k + j] * right[j * n + i % n];
    sums[i].value = evaluate(narrow,
                             is_float(instruction.type) ? std::bit_cast<u64>(sum)
                                                        : static_cast<u64>(static_cast<i64>(sum)),
                             0, 0);
    for (const Taint& taint :
         {a.row_taints[i / n], b.column_taints[i % n], registers.taint(held, lane)}) {
      if (taint.bits != 0) sums[i].taint = {mask_of(instruction.type), taint.origin};
    }
  }
  for (u32 i = 0; i < m * n; ++i) {
    const auto [held, lane] = result.holder(i / n, i % n);
    if (!step.lanes.has(lane)) continue;
    registers.set(held, lane, sums[i].value);
    registers.set_taint(held, lane,
                        step.lanes.count() == width
                            ? sums[i].taint
                            : Taint{mask_of(instruction.type), {step.actor(lane)}});
  }
  return u64{m} * n * (4 * k + 128);
}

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
