// What reading or writing an operand means. One of a form that is not known is never guessed at.

#include <fmt/format.h>

#include <algorithm>

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {

const Operand& Lowering::operand(std::size_t index) {
  if (!has_operand(index) || index >= 64) throw NotCovered();
  at_.used_operands |= u64{1} << index;
  return at_.statement->operands[index];
}

// Those of a vector of this length.
std::span<const Operand> Lowering::items_of(std::size_t index, std::size_t count) {
  const auto items = each_of(operand(index));
  if (items.size() != count) throw NotCovered();
  return items;
}

bool Lowering::is_register(const Operand& named) const {
  return named.variable != kNoVariable &&
         at_.instance->variable(named.variable).space == StateSpace::reg;
}

Register Lowering::literal(const Operand& from, Scalar type) {
  if (from.kind == Operand::Kind::integer ? !is_float(type) : from.real_bits == bits_of(type))
    return build_.constant(type, from.number);
  if (type != Scalar::f32 || from.real_bits != 64)
    throw NotCovered{"such a constant in " + at_.statement->opcode};
  return build_.number(type, to_double(Scalar::f64, from.number));
}

// Without what is added to it.
Register Lowering::read_register(const Operand& from, Scalar type) {
  const Home& home = at_.instance->survey().homes[from.variable];
  if (home.kind != Home::Kind::cells)
    throw NotCovered{fmt::format("the declaration of {}", from.name)};
  return build_.convert(integer_type(bits_of(type)),
                        at_.instance->survey().cells[home.first_cell].type(),
                        cell(*at_.instance, home.first_cell));
}

u64 Lowering::address_of_variable(const Variable& of_module) {
  if (is_device_variable(of_module)) return options_.address_of(of_module.name);
  const u32 region = region_of(of_module);
  return address_of_region(program_.regions[region].space, region);
}

// The generic address of a variable in memory.
Register Lowering::address_of(const Operand& named) {
  if (named.variable == kNoVariable) {
    const Variable* of_module = module_.variable(named.name);
    if (of_module == nullptr) throw NotCovered{std::string(named.name)};
    return build_.constant(Scalar::u64, address_of_variable(*of_module) + named.number);
  }
  const u32 region = region_of(*at_.instance, named.variable);
  const u64 start = address_of_region(program_.regions[region].space, region) + named.number;
  if (region != stack_) return build_.constant(Scalar::u64, start);
  return on_addresses(Op::add, build_.convert(Scalar::u64, Scalar::u32, at_.instance->frame),
                      start + at_.instance->survey().homes[named.variable].frame_offset);
}

Register Lowering::read(const Operand& from, Scalar type) {
  if (from.kind == Operand::Kind::integer || from.kind == Operand::Kind::real)
    return literal(from, type);
  if (from.kind != Operand::Kind::name || from.is_negated || (from.number != 0 && is_float(type)))
    throw NotCovered{"such an operand of " + at_.statement->opcode};
  const Scalar bits = integer_type(bits_of(type));
  if (is_register(from))
    return apply(Op::add, bits, read_register(from, type), build_.constant(bits, from.number));

  const Variable* variable = from.variable != kNoVariable ? &at_.instance->variable(from.variable)
                                                          : module_.variable(from.name);
  const Routine* routine = module_.routine(from.name);
  Register value;
  if (variable == nullptr) {
    if (from.number != 0) throw NotCovered{"such an operand of " + at_.statement->opcode};
    value = routine != nullptr ? build_.word(address_of_routine(module_, *routine))
                               : special_register(from.name);
  } else if (variable->space == StateSpace::shared) {
    value = on_addresses(Op::subtract, address_of(from), kSharedWindow);  // in its own space
  } else if (bits == Scalar::u64) {
    value = address_of(from);
  } else {
    throw NotCovered{fmt::format("a short address of {}", plain_name(from.name))};
  }
  return build_.convert(bits, value.is_wide() ? Scalar::u64 : Scalar::u32, value);
}

Registers Lowering::read_parts(std::size_t index, PackedType type) {
  return build_.regrouped({read(index, type.whole())}, type.bits(), bits_of(type.scalar));
}

Register Lowering::predicate(const Operand& from) {
  if (from.kind == Operand::Kind::integer) return build_.word(from.number != 0 ? 1 : 0);
  if (from.kind != Operand::Kind::name || !is_register(from) || from.number != 0)
    throw NotCovered{"such a predicate of " + at_.statement->opcode};
  const Register value = read_register(from, Scalar::u32);
  return from.is_negated ? build_.negation(value) : value;
}

// A register that is wider than the value gets it extended, by its sign if it has one.
void Lowering::write(const Operand& to, Register value, Scalar type) {
  const bool is_plain = to.kind == Operand::Kind::name && to.number == 0 && !to.is_negated;
  if (is_plain && to.name == "_") return;
  if (!is_plain || !is_register(to)) throw NotCovered{"such a result of " + at_.statement->opcode};
  const Home& home = at_.instance->survey().homes[to.variable];
  if (home.kind != Home::Kind::cells)
    throw NotCovered{fmt::format("the declaration of {}", to.name)};
  const Scalar from = is_float(type) ? integer_type(bits_of(type)) : type;
  const Scalar bits = at_.instance->survey().cells[home.first_cell].type();
  const Register held = build_.convert(bits, from, value);
  set_cell(*at_.instance, home.first_cell, held);
  if (options_.keeps_every_line) show_variables(to.name, held, bits);
}

void Lowering::show_variables(std::string_view name, Register held, Scalar bits) {
  // The toolkit's own functions have variables too.
  if (!files_.contains(at_.instance->survey().body->lines[at_.statement->line].file)) return;
  const auto [first, end] =
      module_.register_variables_in(*at_.instance->survey().routine).equal_range(name);
  for (auto named = first; named != end; ++named) {
    const cuda::ptx::RegisterVariable& variable = named->second;
    const bool is_real = variable.kind == ElementType::Kind::floating && bits_of(bits) >= 32;
    const bool has_sign = variable.kind == ElementType::Kind::signed_integer;
    build_.show(variable.name,
                is_real ? (held.is_wide() ? Scalar::f64 : Scalar::f32)
                        : integer_type(bits_of(bits), has_sign),
                held);
  }
}

void Lowering::write_parts(const Registers& parts, PackedType type) {
  write(operand(0), build_.regrouped(parts, bits_of(type.scalar), type.bits()).at(0), type.whole());
}

// For an instruction whose operands all have its own type.
void Lowering::each_part(PackedType type,
                         const std::function<Register(const Registers&)>& compute) {
  std::vector<Registers> in(type.count);
  for (std::size_t index = 1; has_operand(index); ++index) {
    const Registers parts = read_parts(index, type);
    for (std::size_t i = 0; i < in.size(); ++i) in[i].push_back(parts[i]);
  }
  Registers made(in.size());
  std::ranges::transform(in, made.begin(), compute);
  write_parts(made, type);
}

// For a result that may be written `d|p`.
void Lowering::write_both(Register value, Scalar type, Register second) {
  if (operand(0).kind != Operand::Kind::pair) return write(operand(0), value, type);
  const Register kept = snapshot(second);
  write(operand(0).items[0], value, type);
  write(operand(0).items[1], kept, Scalar::u32);
}

// The instruction that has just computed it by `op`, if its operands are still as they were.
const Instruction* Lowering::producer_of(Register value, Op op) const {
  constexpr std::ptrdiff_t kFurthest = 24;
  const auto last = program_.code.rbegin();
  for (auto at = last; at != program_.code.rend() && at - last < kFurthest && at->op != Op::label;
       ++at) {
    if (std::ranges::count(at->out, value) == 0) continue;
    const bool is_stale = std::any_of(last, at + 1, [&](const Instruction& later) {
      return std::ranges::find_first_of(later.out, at->in) != later.out.end();
    });
    return at->op == op && !is_float(at->type) && !at->saturates && !is_stale ? &*at : nullptr;
  }
  return nullptr;
}

}  // namespace lanewise::sim::ptx
