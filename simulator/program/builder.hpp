#pragma once

#include <map>
#include <unordered_map>

#include "simulator/program/program.hpp"

namespace lanewise::sim {

struct Label {
  u32 number = 0;
};

struct Tidying {
  bool fuses = true;
  bool keeps_every_line = false;  // for a trace
  bool cancels = false;
};

// Writes a Program. A computation on constants is done at once, and gives a constant.
class Builder {
 public:
  explicit Builder(Program& program) : program_(program) {}

  // The instructions that follow come from there.
  void at(Place place);
  [[nodiscard]] u32 place() const { return place_; }
  void return_to(u32 place) { place_ = place; }

  TextId text(const std::string& words);

  Register variable(Scalar type);
  Register constant(Scalar type, u64 bits);
  Register word(u64 value) { return constant(Scalar::u32, value); }
  Register number(Scalar type, double value);
  Register built_in(BuiltIn which);
  [[nodiscard]] std::optional<u64> known(Register value) const;

  void emit(Instruction instruction);
  void assign(Register to, Register from);
  // Tells a trace that the source's variable `name` now has this value: by a copy that nothing
  // reads, with the name as its immediate and the variable's type as its `from`.
  void show(const std::string& name, Scalar type, Register value);

  // Each gives a new register, or a constant.
  Register compute(Instruction instruction);
  Register compute(Op op, Scalar type, Registers in) {
    return compute({op, type, {}, std::move(in)});
  }
  Register compare(Outcomes outcomes, Scalar type, Register a, Register b);
  Register select(Register condition, Register then, Register otherwise);
  Register convert(Scalar to, Scalar from, Register value);
  Register negation(Register condition) {
    return compute(Op::bit_xor, Scalar::u32, {condition, word(1)});
  }
  Register both(Register a, Register b) { return compute(Op::bit_and, Scalar::u32, {a, b}); }
  Register either(Register a, Register b) { return compute(Op::bit_or, Scalar::u32, {a, b}); }

  // `count` bits of `value` from `first` on, with the sign of the last if `type` has one.
  Register bit_field(Scalar type, Register value, Register first, Register count);
  Register with_bit_field(Scalar type, Register value, Register field, Register first,
                          Register count);

  // The number of the highest bit that is set, or -1.
  Register highest_bit(Scalar type, Register value);

  // Scalars of one size as scalars of another, the low bits first.
  Registers regrouped(const Registers& values, u32 from_bits, u32 to_bits);

  // `reason` has a {} for the witness, if it has one.
  Register undefined_if(Register condition, Register value, const std::string& reason,
                        Register witness = {}, Scalar witness_type = Scalar::u32);

  // Each states a rule of the specification, whose breach is a finding.
  void require(Register condition, Rule rule, Register witness = {},
               Scalar witness_type = Scalar::u32);
  void require_uniform(Register value, Scalar type, Rule rule);
  void require_all_lanes(Rule rule);

  u32 region(Region added);
  AccessId access(const Access& added);
  SyncId sync(const Sync& added);
  ProductId product(const MatrixProduct& added);

  Label label() { return {labels_++}; }
  void start(Label block);
  void jump(Label to);
  void branch(Register condition, Label then, Label otherwise);

  // Simplifies the code, and gives each register its row.
  void finish(const Tidying& tidying);

 private:
  std::optional<Register> simplified(const Instruction& instruction);
  RuleId added_rule(Rule added);

  Program& program_;
  u32 place_ = 0;
  u32 labels_ = 0;
  u32 registers_ = 1;
  std::map<Place, u32> places_;
  std::map<std::string, TextId> texts_;
  std::map<std::pair<bool, u64>, Register> constants_;
  std::unordered_map<u32, u64> values_;  // of the constants, by row
};

}  // namespace lanewise::sim
