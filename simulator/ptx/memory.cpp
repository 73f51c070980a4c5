// Loads, stores, atomics and fences.

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {

// Nothing, for a generic address.
std::optional<StateSpace> Lowering::take_space() {
  using enum StateSpace;
  const auto named = modifiers_.take_one({"global", "shared", "param", "local", "const",
                                          "shared::cta", "param::entry", "param::func"});
  if (!named) return std::nullopt;
  return std::array{global, shared, param, local, constant, shared, param, param}.at(*named);
}

Scope Lowering::take_scope() {
  if (modifiers_.take("cta")) return Scope::block;
  modifiers_.take_one({"gpu", "gl", "sys"});
  return Scope::device;
}

// With the policy, which is the last operand.
void Lowering::take_cache_hints() {
  if (modifiers_.take("L2::cache_hint")) operand(at_.statement->operands.size() - 1);
  modifiers_.ignore({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "L1:", "L2:"});
}

Access Lowering::access_rules(bool is_atomic) {
  take_cache_hints();
  modifiers_.take("weak");
  const auto order = modifiers_.take_one({"relaxed", "acquire", "release", "acq_rel"});
  Access access{.is_volatile = modifiers_.take("volatile")};
  access.is_atomic = access.may_poll = is_atomic || order || access.is_volatile;
  access.is_atomic_with_host = modifiers_.take("sys");
  access.scope = take_scope();
  access.is_private = modifiers_.take("nc");
  if (order > 0U) access.sync = {access.scope, kAllMemory, order != 2U, order != 1U};
  return access;
}

// `base + index x size` takes three instructions of 64 bits, which an access can do without.
void Lowering::fold_index(Registers& place, Access& access) {
  const Instruction* sum = producer_of(place[0], Op::add);
  for (std::size_t side = 0; sum != nullptr && side < 2; ++side) {
    Register scaled = sum->in[side];
    u64 stride = 1;
    if (const Instruction* product = producer_of(scaled, Op::multiply)) {
      stride = build_.known(product->in[1]).value_or(0);
      scaled = product->in[0];
    } else if (const Instruction* shift = producer_of(scaled, Op::shift_left)) {
      const u64 amount = build_.known(shift->in[1]).value_or(64);
      stride = amount < 32 ? u64{1} << amount : 0;
      scaled = shift->in[0];
    }
    const Instruction* widening = producer_of(scaled, Op::convert);
    if (widening == nullptr || widening->from != Scalar::u32 || stride == 0 || stride > kNone)
      continue;
    place = {sum->in[1 - side], widening->in[0]};
    access.stride = stride;
    return;
  }
}

// An instruction with its place filled in. `access.alignment` is its size too.
Instruction Lowering::access_at(const Operand& address, Access access,
                                std::optional<StateSpace> space) {
  if (address.kind != Operand::Kind::address)
    throw NotCovered{"such an address in " + at_.statement->opcode};
  Registers in(2);
  access.offset = address.number;
  access.stride = 1;
  const Variable* of_module = module_.variable(address.name);
  if (is_register(address) || address.name.empty()) {
    const bool is_wide =
        address.name.empty() || at_.instance->variable(address.variable).size() == 8;
    if (space != StateSpace::shared && (!is_wide || address.name.empty()))
      throw NotCovered{"a short or absolute address in " + at_.statement->opcode};
    if (space == StateSpace::shared) access.offset += kSharedWindow;
    if (!address.name.empty())
      in[is_wide ? 0 : 1] = read_register(address, is_wide ? Scalar::u64 : Scalar::u32);
    fold_index(in, access);
    return {.in = in, .immediate = build_.access(access)};
  }
  if (address.variable == kNoVariable && of_module == nullptr)
    throw NotCovered{std::string(address.name)};
  access.region = address.variable != kNoVariable ? region_of(*at_.instance, address.variable)
                                                  : region_of(*of_module);
  const Region& region = program_.regions[access.region];
  access.name = build_.text(region.name);
  access.element = region.size == access.alignment ? 0 : std::min(access.alignment, 4U);
  if (region.space == Space::constant || region.space == Space::local) access.alignment = 1;
  if (access.region == stack_) {
    access.offset += at_.instance->survey().homes[address.variable].frame_offset;
    in[1] = at_.instance->frame;
  }
  return {.in = in, .immediate = build_.access(access)};
}

Register Lowering::generic_address(const Operand& address, std::optional<StateSpace> space) {
  const bool is_shared = space == StateSpace::shared;
  const bool is_short = is_register(address) && at_.instance->variable(address.variable).size() < 8;
  if (address.kind != Operand::Kind::address || address.name.empty() || (is_short && !is_shared))
    throw NotCovered{"such an address in " + at_.statement->opcode};
  if (!is_register(address)) return address_of(address);
  return on_addresses(Op::add, read_register(address, Scalar::u64),
                      address.number + (is_shared ? kSharedWindow : 0));
}

void Lowering::move_at(Op op, Scalar type, Registers place, const Access& access,
                       const Registers& values) {
  Instruction made{op, type, {}, std::move(place), build_.access(access)};
  Registers& list = op == Op::load ? made.out : made.in;
  list.insert(list.end(), values.begin(), values.end());
  build_.emit(std::move(made));
}

void Lowering::lower_transfer() {
  const bool loads = at_.operation.op == Op::load;
  Access access = access_rules(false);
  const auto space = take_space();
  const Scalar type = modifiers_.take_type().whole();
  const std::span<const Operand> items = items_of(loads ? 0 : 1, modifiers_.take_vector_length());
  const Operand& address = operand(loads ? 1 : 0);
  const u32 bytes = bits_of(type) / 8;

  if (address.kind == Operand::Kind::address && address.variable != kNoVariable &&
      !is_register(address) &&
      at_.instance->survey().homes[address.variable].kind == Home::Kind::cells) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      const u64 offset = address.number + i * bytes;
      loads ? write(items[i], fetch(*at_.instance, address.variable, offset, type), type)
            : put(*at_.instance, {address.variable, offset, type, read(items[i], type)});
    }
    return;
  }
  access.alignment = static_cast<u32>(items.size()) * bytes;
  Instruction made = access_at(address, access, space);
  made.op = at_.operation.op;
  made.type = type;
  for (const Operand& item : items)
    loads ? made.out.push_back(build_.variable(type)) : made.in.push_back(read(item, type));
  build_.emit(made);
  for (std::size_t i = 0; i < made.out.size(); ++i) write(items[i], made.out[i], type);
}

// Each element of a vector, and each half of a pair, is an atomic of its own. The first stands for
// the alignment of the whole.
void Lowering::lower_atomic() {
  constexpr std::array kOps{Op::copy,           Op::copy,          Op::add,     Op::bit_and,
                            Op::bit_or,         Op::bit_xor,       Op::minimum, Op::maximum,
                            Op::wrap_increment, Op::wrap_decrement};
  const std::size_t which = modifiers_.require_one(
      {"cas", "exch", "add", "and", "or", "xor", "min", "max", "inc", "dec"});
  const bool compares = which == 0;
  modifiers_.take("noftz");
  Access access = access_rules(true);
  const auto space = take_space();
  const u32 length = modifiers_.take_vector_length();
  const PackedType type = modifiers_.take_type();
  const u32 bytes = bits_of(type.scalar) / 8;
  access.alignment = length * type.bits() / 8;

  const std::size_t first = at_.operation.opcode == Opcode::atom ? 1 : 0;
  Operand address = operand(first);
  Registers words;
  for (const Operand& item : items_of(first + (compares ? 2 : 1), length))
    words.push_back(read(item, type.whole()));
  Registers old;
  for (const Register given : build_.regrouped(words, type.bits(), bits_of(type.scalar))) {
    Instruction made = access_at(address, access, space);
    made.op = Op::atomic;
    made.type = type.scalar;
    made.combine = kOps.at(which);
    made.flushes = type.scalar == Scalar::f32;
    made.out = {old.emplace_back(build_.variable(type.scalar))};
    made.in.push_back(given);
    if (compares) made.in.push_back(read(first + 1, type.scalar));
    build_.emit(std::move(made));
    access.alignment = bytes;
    address.number += bytes;
  }
  if (first == 0) return;
  words = build_.regrouped(old, bits_of(type.scalar), type.bits());
  for (u32 i = 0; i < length; ++i) write(items_of(0, length)[i], words[i], type.whole());
}

// Only in shared memory does an address differ from the generic one.
void Lowering::lower_address_conversion() {
  const bool leaves_generic = modifiers_.take("to");
  const auto space = take_space();
  const Register address = read(1, Scalar::u64);
  if (at_.operation.opcode == Opcode::cvta) {
    if (!space || !modifiers_.take("u64")) throw NotCovered();
    return write(operand(0),
                 on_addresses(leaves_generic ? Op::subtract : Op::add, address,
                              space == StateSpace::shared ? kSharedWindow : 0),
                 Scalar::u64);
  }
  const auto lies_in = [&](u64 start, u64 ranges) {
    return build_.compare(kLess, Scalar::u64, on_addresses(Op::subtract, address, start),
                          build_.constant(Scalar::u64, ranges << kRangeBits));
  };
  const Register is_shared = lies_in(kSharedWindow, 1);
  const Register is_local = lies_in(address_of_region(Space::local, 0), kMostRanges);
  const Register is_constant =
      build_.compare(kGreater | kEqual, Scalar::u64, address,
                     build_.constant(Scalar::u64, address_of_region(Space::constant, 0)));
  if (!space || space == StateSpace::param) throw NotCovered();
  write(operand(0),
        space == StateSpace::shared   ? is_shared
        : space == StateSpace::local  ? is_local
        : space == StateSpace::global ? build_.negation(build_.either(is_shared, is_local))
                                      : is_constant,
        Scalar::u32);
}

void Lowering::lower_fence() {
  const auto order = modifiers_.take_one({"sc", "acquire", "release", "acq_rel"});
  const Scope scope = take_scope();
  const TextId called =
      build_.text(scope == Scope::block ? "__threadfence_block()" : "__threadfence()");
  build_.emit(
      {.op = Op::fence,
       .immediate = build_.sync({.scope = scope,
                                 .memory = kAllMemory,
                                 .acquires = order != 2U,
                                 .releases = order != 1U,
                                 .is_total = at_.operation.opcode == Opcode::membar || order == 0U,
                                 .name = called})});
}

}  // namespace lanewise::sim::ptx
