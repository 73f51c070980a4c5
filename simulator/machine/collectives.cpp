// Subgroup operations: ballots, matches, shuffles and reductions.

#include <algorithm>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

// On values whose lanes are of the type T.
template <class T>
class Collective {
 public:
  Collective(RegisterFile& registers, std::span<const Step> parts)
      : registers_(registers),
        parts_(parts),
        instruction_(parts[0].instruction()),
        stride_(row_stride(parts[0].grid.width)) {
    std::fill_n(values_.begin(), stride_, 0);
    for (const Step& part : parts) {
      const Register value = part.instruction().in[1];
      lanes_ |= part.lanes;
      blend(values_.data(), reinterpret_cast<const T*>(registers.row(value)), part.lanes);
      (registers.tainted(value) & part.lanes).for_each([&](u32 lane) {
        taints_.resize(stride_);
        taints_[lane] = registers.taint(value, lane);
        tainted_ |= Lanes::only(lane);
      });
    }
  }

  void run() {
    if (instruction_.op == Op::ballot) ballot();
    if (instruction_.op == Op::match) match();
    if (instruction_.op == Op::shuffle) shuffle();
    if (instruction_.op == Op::reduce) reduce();
  }

 private:
  template <class Lane>
  void blend(Lane* out, const Lane* row, Lanes chosen) const {
    widest_vector_unit().blend[sizeof(Lane) / 8](
        reinterpret_cast<u32*>(out), reinterpret_cast<const u32*>(row), bits_of(chosen), stride_);
  }

  template <class Lane>
  void give(Register out, Lanes to, const PerLane<Lane>& results) {
    blend(reinterpret_cast<Lane*>(registers_.row(out)), results.data(), to);
    registers_.define(out, to);
  }

  // Writes a set of lanes, of which `unknown` are undefined, to the results of `to`.
  void give_lanes(const Step& part, Lanes to, Lanes set, Lanes unknown) {
    const Registers& out = part.instruction().out;
    PerLane<u32> words;
    for (std::size_t word = 0; word < out.size(); ++word) {
      std::fill_n(words.begin(), stride_, set.word(word));
      give(out[word], to, words);
      if (unknown.word(word) == 0) continue;
      to.for_each([&](u32 lane) {
        registers_.set_taint(out[word], lane,
                             {unknown.word(word), taints_[tainted_.first()].origin});
      });
    }
  }

  void ballot() {
    const Lanes set = lanes_with(reinterpret_cast<const u32*>(values_.data()), stride_);
    for (const Step& part : parts_) give_lanes(part, part.lanes, set, tainted_);
  }

  void match() {
    for (Lanes rest = lanes_; rest;) {
      const T value = values_[rest.first()];
      const Lanes alike = rest.where([&](u32 lane) { return values_[lane] == value; });
      for (const Step& part : parts_) {
        give_lanes(part, (part.lanes & alike) - tainted_, alike, tainted_);
        if (tainted_) give_lanes(part, part.lanes & alike & tainted_, alike, lanes_);
      }
      rest -= alike;
    }
  }

  void shuffle() {
    // A source past the row counts as one more lane, which does not take part.
    std::array<u32, kMostLanes + 1> is_lacking;
    std::fill_n(is_lacking.begin(), stride_ + 1, lanes_.count() == stride_ ? 0 : 1);
    if (lanes_.count() < stride_) lanes_.for_each([&](u32 lane) { is_lacking[lane] = 0; });
    tainted_.for_each([&](u32 lane) { is_lacking[lane] = 1; });
    is_lacking[stride_] = 1;
    values_[stride_] = 0;

    for (const Step& part : parts_) {
      const Register out = part.instruction().out[0];
      const Register from = part.instruction().in[2];
      const u32* const sources = registers_.row(from);
      PerLane<T> results;
      PerLane<u32> lacks;
      for (u32 lane = 0; lane < stride_; ++lane) {
        const u32 source = std::min(sources[lane], stride_);
        results[lane] = values_[source];
        lacks[lane] = is_lacking[source];
      }
      const Lanes undefined =
          (lanes_with(lacks.data(), stride_) | registers_.tainted(from)) & part.lanes;
      undefined.for_each(
          [&](u32 lane) { registers_.set_taint(out, lane, taint_of_shuffle(part, lane)); });
      blend(reinterpret_cast<T*>(registers_.row(out)), results.data(), part.lanes);
      registers_.define(out, part.lanes - undefined);
    }
  }

  [[nodiscard]] Taint taint_of_shuffle(const Step& part, u32 lane) const {
    const Register from = part.instruction().in[2];
    const u64 source = registers_.get(from, lane);
    const u64 bits = mask_of(part.instruction().type);
    if (registers_.tainted(from).has(lane)) return {bits, registers_.taint(from, lane).origin};
    return lanes_.has(source) ? taints_[source] : Taint{bits, {part.actor(lane), source}};
  }

  void reduce() {
    constexpr Register kAnyRow{2 + sizeof(T) / 8};
    const Instruction combine{.op = instruction_.combine,
                              .type = instruction_.type,
                              .out = {kAnyRow},
                              .in = {kAnyRow, kAnyRow},
                              .flushes = instruction_.flushes};
    PerLane<u32> keys{};
    for (const Step& part : parts_)
      blend(keys.data(), registers_.row(part.instruction().in[2]), part.lanes);
    const bool has_groups = static_cast<bool>(lanes_with(keys.data(), stride_));
    for (Lanes rest = lanes_; rest;) {
      const u32 key = keys[rest.first()];
      const Lanes group =
          has_groups ? rest.where([&](u32 lane) { return keys[lane] == key; }) : rest;
      reduce_group(combine, group);
      rest -= group;
    }

    PerLane<T> results;
    std::copy_n(values_.begin(), stride_, results.begin());
    for (const Step& part : parts_) {
      const Register out = part.instruction().out[0];
      give(out, part.lanes, results);
      if (tainted_)
        part.lanes.for_each([&](u32 lane) { registers_.set_taint(out, lane, taints_[lane]); });
    }
  }

  void reduce_group(const Instruction& combine, Lanes group) {
    PerLane<u32> all;
    u32 count = 0;
    group.for_each([&](u32 lane) { all[count++] = lane; });
    const std::span<const u32> members(all.data(), count);
    if (tainted_ || instruction_.accuracy != Accuracy::rounded) {
      scan_lane_by_lane(combine, members);
    } else {
      scan_by_rows(combine, members);
    }

    const auto scan = instruction_.get<Scan>();
    if (scan == Scan::inclusive) return;
    for (u32 i = count - 1; i > 0; --i) {
      scan == Scan::total ? move_to(members[i - 1], members.back())
                          : move_to(members[i], members[i - 1]);
    }
    if (scan == Scan::total) return;
    values_[members[0]] = static_cast<T>(registers_.get(instruction_.in[3], members[0]));
    if (tainted_) taints_[members[0]] = {};
  }

  // The order matters only to floats. This is a tree, as NVIDIA has it.
  void scan_by_rows(const Instruction& combine, std::span<const u32> members) {
    const auto count = static_cast<u32>(members.size());
    const RowCode code = row_code(combine, row_stride(count));
    std::array<T, std::size_t{2} * kMostLanes> line;
    std::fill_n(line.begin(), 2 * code.lanes, 0);
    for (u32 i = 0; i < count; ++i) line[i] = values_[members[i]];
    const auto words = [](T* lanes) { return reinterpret_cast<u32*>(lanes); };
    PerLane<T> combined;
    for (u32 gap = 1; gap < count; gap *= 2) {
      code(words(combined.data()), words(line.data()), words(&line[gap]), words(line.data()));
      std::copy_n(combined.begin(), count - gap, &line[gap]);
    }
    for (u32 i = 0; i < count; ++i) values_[members[i]] = line[i];
  }

  // As that tree, or one lane after another.
  void scan_lane_by_lane(const Instruction& combine, std::span<const u32> members) {
    const auto take_in = [&](u32 lane, u32 earlier) {
      if (tainted_) {
        taints_[lane] = taint_of(
            combine.op, combine,
            {Operand{values_[earlier], taints_[earlier]}, Operand{values_[lane], taints_[lane]}});
      }
      values_[lane] = static_cast<T>(evaluate(combine, values_[earlier], values_[lane], 0));
    };
    if (!is_float(instruction_.type) || instruction_.accuracy != Accuracy::rounded) {
      for (std::size_t i = 1; i < members.size(); ++i) take_in(members[i], members[i - 1]);
      return;
    }
    for (std::size_t gap = 1; gap < members.size(); gap *= 2) {
      for (std::size_t i = members.size() - 1; i >= gap; --i) take_in(members[i], members[i - gap]);
    }
  }

  void move_to(u32 to, u32 from) {
    values_[to] = values_[from];
    if (tainted_) taints_[to] = taints_[from];
  }

  RegisterFile& registers_;
  std::span<const Step> parts_;
  const Instruction& instruction_;
  u32 stride_;
  Lanes lanes_;
  Lanes tainted_;
  std::array<T, kMostLanes + 1> values_;  // zero in the lanes that do not take part
  std::vector<Taint> taints_;             // by lane, if any is tainted
};

}  // namespace

u64 run_collective(RegisterFile& registers, std::span<const Step> parts) {
  const Instruction& instruction = parts[0].instruction();
  if (instruction.op == Op::matrix_product) return multiply_matrices(registers, parts[0]);
  if (instruction.in[1].is_wide() || instruction.out[0].is_wide()) {
    Collective<u64>(registers, parts).run();
  } else {
    Collective<u32>(registers, parts).run();
  }
  return 0;
}

}  // namespace lanewise::sim
