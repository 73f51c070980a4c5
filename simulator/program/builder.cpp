#include "simulator/program/builder.hpp"

#include <algorithm>
#include <bit>

#include "common/error.hpp"
#include "simulator/program/tidy.hpp"

namespace lanewise::sim {
namespace {

constexpr std::size_t kMostInstructions = 1'000'000;
constexpr u32 kMostRegisters = 4'000'000;

template <class T>
u32 appended(std::vector<T>& list, T item) {
  list.push_back(std::move(item));
  return static_cast<u32>(list.size() - 1);
}

}  // namespace

void Builder::at(Place place) {
  const auto [found, is_new] = places_.try_emplace(place);
  if (is_new) found->second = appended(program_.places, place);
  place_ = found->second;
}

TextId Builder::text(const std::string& words) {
  const auto [found, is_new] = texts_.try_emplace(words);
  if (is_new) found->second = TextId{appended(program_.texts, words)};
  return found->second;
}

Register Builder::variable(Scalar type) {
  if (registers_ == kMostRegisters) throw Unsupported("{} has too many values", program_.name);
  return {2 * registers_++ + (bits_of(type) == 64 ? 1 : 0)};
}

Register Builder::constant(Scalar type, u64 bits) {
  bits &= mask_of(type);
  const bool is_wide = bits_of(type) == 64;
  if (bits == 0) return {is_wide ? 1U : 0U};
  const auto [found, is_new] = constants_.try_emplace({is_wide, bits});
  if (is_new) {
    found->second = variable(type);
    values_[found->second.row()] = bits;
    program_.constants.emplace_back(found->second, bits);
  }
  return found->second;
}

Register Builder::number(Scalar type, double value) {
  return constant(
      type, is_float(type) ? from_double(type, value) : static_cast<u64>(static_cast<i64>(value)));
}

Register Builder::built_in(BuiltIn which) {
  if (which >= BuiltIn::lane) program_.uses_subgroups = true;
  for (const auto& [held, name] : program_.built_ins) {
    if (name == which) return held;
  }
  return program_.built_ins.emplace_back(variable(Scalar::u32), which).first;
}

std::optional<u64> Builder::known(Register value) const {
  if (value.row() == 0) return 0;
  const auto found = values_.find(value.row());
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

void Builder::emit(Instruction instruction) {
  if (program_.code.size() == kMostInstructions) {
    throw Unsupported("{} has over {} instructions, with its functions inlined", program_.name,
                      kMostInstructions);
  }
  for (const Register written : instruction.out) {
    if (known(written)) throw InputError("{} writes to a constant", program_.name);
  }
  if (is_collective(instruction.op)) program_.uses_subgroups = true;
  instruction.place = place_;
  program_.code.push_back(std::move(instruction));
}

void Builder::assign(Register to, Register from) {
  emit({Op::copy, to.is_wide() ? Scalar::u64 : Scalar::u32, {to}, {from}});
}

void Builder::show(const std::string& name, Scalar type, Register value) {
  const Scalar bits = value.is_wide() ? Scalar::u64 : Scalar::u32;
  emit({Op::copy, bits, {variable(bits)}, {value}, text(name), type});
}

std::optional<Register> Builder::simplified(const Instruction& instruction) {
  const Registers& in = instruction.in;
  if (instruction.op == Op::select && known(in[0])) return known(in[0]) != 0U ? in[1] : in[2];
  if (is_float(instruction.type) || in.size() != 2) return std::nullopt;
  const auto a = known(in[0]);
  const auto b = known(in[1]);
  switch (instruction.op) {
    case Op::add:
    case Op::bit_or:
    case Op::bit_xor:
      if (a == 0U) return in[1];
      [[fallthrough]];
    case Op::subtract:
    case Op::shift_left:
    case Op::shift_right: return b == 0U ? std::optional(in[0]) : std::nullopt;
    case Op::multiply:
      if (b == 1U) return in[0];
      [[fallthrough]];
    case Op::bit_and:
      return a == 0U || b == 0U ? std::optional(constant(instruction.type, 0)) : std::nullopt;
    default: return std::nullopt;
  }
}

Register Builder::compute(Instruction instruction) {
  if (const auto simpler = simplified(instruction)) return *simpler;
  const Op op = instruction.op;
  const Scalar type = op == Op::compare ? Scalar::u32 : instruction.type;
  Registers& in = instruction.in;
  const bool can_fold = op != Op::offset_of && op != Op::undefined_if;
  if (can_fold &&
      std::ranges::all_of(in, [&](Register operand) { return known(operand).has_value(); })) {
    in.resize(3);
    return constant(type, evaluate(instruction, *known(in[0]), *known(in[1]), *known(in[2])));
  }

  // No vector unit divides, and most divisors are powers of two.
  const u64 divisor = op == Op::divide || op == Op::remainder ? known(in[1]).value_or(0) : 0;
  if (!is_signed(type) && std::has_single_bit(divisor)) {
    return op == Op::divide
               ? compute(Op::shift_right, type, {in[0], word(std::countr_zero(divisor))})
               : compute(Op::bit_and, type, {in[0], constant(type, divisor - 1)});
  }
  const Register result = variable(type);
  instruction.out = {result};
  emit(std::move(instruction));
  return result;
}

Register Builder::compare(Outcomes outcomes, Scalar type, Register a, Register b) {
  return compute({Op::compare, type, {}, {a, b}, outcomes});
}

Register Builder::select(Register condition, Register then, Register otherwise) {
  return compute(Op::select, then.is_wide() ? Scalar::u64 : Scalar::u32,
                 {condition, then, otherwise});
}

Register Builder::convert(Scalar to, Scalar from, Register value) {
  const bool keeps_bits = !is_float(to) && !is_float(from) && bits_of(to) == bits_of(from);
  if (to == from || keeps_bits) return value;
  return compute({.op = Op::convert, .type = to, .in = {value}, .from = from});
}

Register Builder::bit_field(Scalar type, Register value, Register first, Register count) {
  // A field that runs past the top stops there.
  const Register width = word(bits_of(type));
  const Register end =
      compute(Op::minimum, Scalar::u32, {compute(Op::add, Scalar::u32, {first, count}), width});
  const Register above = compute(Op::subtract, Scalar::u32, {width, end});
  const Register raised = compute(Op::shift_left, type, {value, above});
  const Register field =
      compute(Op::shift_right, type, {raised, compute(Op::add, Scalar::u32, {above, first})});
  return select(compare(kEqual, Scalar::u32, count, word(0)), constant(type, 0), field);
}

Register Builder::with_bit_field(Scalar type, Register value, Register field, Register first,
                                 Register count) {
  const Register ones = constant(type, ~u64{0});
  const auto inverse = [&](Register bits) { return compute(Op::bit_xor, type, {bits, ones}); };
  const Register mask =
      compute(Op::shift_left, type, {inverse(compute(Op::shift_left, type, {ones, count})), first});
  const Register placed =
      compute(Op::bit_and, type, {compute(Op::shift_left, type, {field, first}), mask});
  return compute(Op::bit_or, type, {compute(Op::bit_and, type, {value, inverse(mask)}), placed});
}

Register Builder::highest_bit(Scalar type, Register value) {
  const Register zeros =
      convert(Scalar::u32, type, compute(Op::count_leading_zeros, type, {value}));
  return compute(Op::subtract, Scalar::u32, {word(bits_of(type) - 1), zeros});
}

Registers Builder::regrouped(const Registers& values, u32 from_bits, u32 to_bits) {
  if (from_bits == to_bits) return values;
  const Scalar from = integer_type(from_bits);
  const Scalar to = integer_type(to_bits);
  Registers made;
  for (u32 bit = 0; bit < values.size() * from_bits; bit += std::min(from_bits, to_bits)) {
    const Register source = values[bit / from_bits];
    if (from_bits > to_bits) {
      made.push_back(
          convert(to, from, compute(Op::shift_right, from, {source, word(bit % from_bits)})));
      continue;
    }
    const Register part =
        compute(Op::shift_left, to, {convert(to, from, source), word(bit % to_bits)});
    if (bit % to_bits == 0) made.push_back(constant(to, 0));
    made.back() = compute(Op::bit_or, to, {made.back(), part});
  }
  return made;
}

Register Builder::undefined_if(Register condition, Register value, const std::string& reason,
                               Register witness, Scalar witness_type) {
  if (known(condition) == 0U) return value;
  return compute({.op = Op::undefined_if,
                  .type = value.is_wide() ? Scalar::u64 : Scalar::u32,
                  .in = {value, condition, witness},
                  .immediate = text(reason),
                  .from = witness_type});
}

void Builder::require(Register condition, Rule rule, Register witness, Scalar witness_type) {
  if (known(condition).value_or(0) != 0) return;
  emit({.op = Op::require,
        .in = {condition, witness},
        .immediate = added_rule(std::move(rule)),
        .from = witness_type});
}

void Builder::require_uniform(Register value, Scalar type, Rule rule) {
  if (known(value)) return;
  emit({.op = Op::require_uniform,
        .in = {value},
        .immediate = added_rule(std::move(rule)),
        .from = type});
}

void Builder::require_all_lanes(Rule rule) {
  emit({.op = Op::require_all_lanes, .immediate = added_rule(std::move(rule))});
}

u32 Builder::region(Region added) {
  if (program_.regions.size() + 1 == kMostRanges) {
    throw Unsupported("{} has over {} variables in memory", program_.name, kMostRanges - 2);
  }
  return appended(program_.regions, std::move(added));
}

AccessId Builder::access(const Access& added) {
  return AccessId{appended(program_.accesses, added)};
}
SyncId Builder::sync(const Sync& added) { return SyncId{appended(program_.syncs, added)}; }
ProductId Builder::product(const MatrixProduct& added) {
  return ProductId{appended(program_.products, added)};
}
RuleId Builder::added_rule(Rule added) {
  return RuleId{appended(program_.rules, std::move(added))};
}

void Builder::start(Label block) {
  if (!program_.code.empty() && !ends_block(program_.code.back().op)) jump(block);
  emit({.op = Op::label, .target = block.number});
}

void Builder::jump(Label to) { emit({.op = Op::jump, .target = to.number}); }

void Builder::branch(Register condition, Label then, Label otherwise) {
  if (const auto taken = known(condition)) return jump(*taken != 0 ? then : otherwise);
  emit({.op = Op::branch, .in = {condition}, .target = then.number, .other = otherwise.number});
}

void Builder::finish(const Tidying& tidying) {
  emit({Op::exit});
  tidy(program_, registers_, tidying);
}

}  // namespace lanewise::sim
