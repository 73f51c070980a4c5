// Loads, stores, atomics and fences.

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u8 kAllMemory = kSharedMemory | kBufferMemory;

}  // namespace

std::optional<std::size_t> Lowering::take_space() {
  if (modifiers_.take("shared::cta")) return kSharedSpace;
  modifiers_.ignore({"param:"});
  return modifiers_.take_one({"shared", "global", "local", "const", "param"});
}

Scope Lowering::take_scope() {
  if (modifiers_.take("cta")) return Scope::block;
  modifiers_.take_one({"gpu", "gl", "sys"});
  return Scope::device;
}

Access Lowering::access_rules(bool is_atomic) {
  modifiers_.ignore({"weak", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "L1:", "L2:"});
  const auto order = modifiers_.take_one({"relaxed", "acquire", "release", "acq_rel"});
  Access access{.is_volatile = modifiers_.take("volatile")};
  access.is_atomic = access.may_poll = is_atomic || order || access.is_volatile;
  access.scope = take_scope();
  access.is_private = modifiers_.take("nc");
  if (order > 0U) access.sync = {access.scope, kAllMemory, order != 2U, order != 1U};
  return access;
}

// An instruction with its place filled in. `access.alignment` is its size too.
Instruction Lowering::access_at(const Operand& address, Access access,
                                std::optional<std::size_t> space) {
  if (address.kind != Operand::Kind::address) throw NotCovered();
  Registers in(2);
  access.offset = address.number;
  access.stride = 1;
  const Symbol* symbol = address.name.empty() ? nullptr : find(address.name);
  if (symbol != nullptr && symbol->declared->space != "reg") {
    access.region = symbol->region == kNone ? stack_ : symbol->region;
    access.offset += symbol->frame_offset;
    if (symbol->region == kNone) in[1] = frame_;
    const Region& region = program_.regions[access.region];
    access.name = build_.text(region.name);
    access.element = region.size == access.alignment ? 0 : std::min(access.alignment, 4U);
    if (region.space == Space::constant || symbol->region == kNone) access.alignment = 1;
  } else {
    if (symbol != nullptr) in[symbol->held.is_wide() ? 0 : 1] = symbol->held;
    if (symbol == nullptr && !address.name.empty()) throw NotCovered();
    if (space == kSharedSpace) access.offset += kSharedWindow;
  }
  return {.in = in, .immediate = build_.access(access)};
}

void Lowering::move_in_frame(Op op, u64 offset, Scalar type, Register value) {
  Instruction made{
      op, type, {}, {{}, frame_}, build_.access({.region = stack_, .offset = offset, .stride = 1})};
  (op == Op::load ? made.out : made.in).push_back(value);
  build_.emit(std::move(made));
}

void Lowering::lower_transfer(Op op) {
  Access access = access_rules(false);
  const auto space = take_space();
  const auto vector = modifiers_.take_one({"v2", "v4", "v8"});
  const PackedType packed = modifiers_.take_type();
  const Scalar type = packed.count == 1 ? packed.scalar : integer_type(packed.bits());
  const Operand& value = operand(op == Op::load ? 0 : 1);
  const std::vector<Operand> items =
      value.kind == Operand::Kind::list ? value.items : std::vector{value};
  if (items.size() != (vector ? 2U << *vector : 1U)) throw NotCovered();
  access.alignment = static_cast<u32>(items.size()) * bits_of(type) / 8;

  Instruction made = access_at(operand(op == Op::load ? 1 : 0), access, space);
  made.op = op;
  made.type = type;
  for (const Operand& item : items)
    op == Op::load ? made.out.push_back(build_.variable(type))
                   : made.in.push_back(read(item, type));
  build_.emit(made);
  for (std::size_t i = 0; i < made.out.size(); ++i) write(items[i], made.out[i], type);
}

void Lowering::lower_atomic() {
  constexpr std::array kOps{Op::copy,           Op::copy,          Op::add,     Op::bit_and,
                            Op::bit_or,         Op::bit_xor,       Op::minimum, Op::maximum,
                            Op::wrap_increment, Op::wrap_decrement};
  const auto which =
      modifiers_.take_one({"cas", "exch", "add", "and", "or", "xor", "min", "max", "inc", "dec"});
  if (!which) throw NotCovered();
  modifiers_.take("noftz");
  Access access = access_rules(true);
  const auto space = take_space();
  const bool is_vector = modifiers_.take_one({"v2", "v4"}).has_value();
  const PackedType type = modifiers_.take_type();
  if (is_vector && type.count > 1) throw NotCovered();
  access.alignment = bits_of(type.scalar) / 8;

  const std::size_t first = modifiers_.name() == "atom" ? 1 : 0;
  Operand address = operand(first);
  Registers old;
  Registers parts = is_vector ? Registers() : read_parts(first + (which == 0U ? 2 : 1), type);
  for (const Operand& item : operand(first + 1).items) parts.push_back(read(item, type.scalar));
  for (const Register given : parts) {
    Instruction made = access_at(address, access, space);
    made.op = Op::atomic;
    made.type = type.scalar;
    made.combine = kOps.at(*which);
    made.flushes = type.scalar == Scalar::f32;
    made.out = {old.emplace_back(build_.variable(type.scalar))};
    made.in.push_back(given);
    if (which == 0U) made.in.push_back(read(first + 1, type.scalar));
    build_.emit(std::move(made));
    address.number += access.alignment;
  }
  if (first == 0) return;
  if (!is_vector) return write_parts(old, type);
  for (std::size_t i = 0; i < old.size(); ++i) write(operand(0).items.at(i), old[i], type.scalar);
}

void Lowering::lower_address_conversion() {
  const bool leaves_generic = modifiers_.take("to");
  const auto space = take_space();
  const Register address = read(1, Scalar::u64);
  if (modifiers_.name() == "cvta") {
    const Scalar type = modifiers_.take_type().scalar;
    const Register moved =
        apply(leaves_generic ? Op::subtract : Op::add, Scalar::u64, address,
              build_.constant(Scalar::u64, space == kSharedSpace ? kSharedWindow : 0));
    return write(operand(0), build_.convert(type, Scalar::u64, moved), type);
  }
  const auto lies_in = [&](u64 start, u64 ranges) {
    const Register above =
        apply(Op::subtract, Scalar::u64, address, build_.constant(Scalar::u64, start));
    return build_.compare(kLess, Scalar::u64, above,
                          build_.constant(Scalar::u64, ranges << kRangeBits));
  };
  const Register is_shared = lies_in(kSharedWindow, 1);
  const Register is_local = lies_in(address_of_region(Space::local, 0), kMostRanges);
  const Register is_constant = lies_in(address_of_region(Space::constant, 0), kMostRanges);
  const Register is_global = build_.negation(build_.either(is_shared, is_local));
  write(operand(0),
        space == kSharedSpace   ? is_shared
        : space == kGlobalSpace ? is_global
        : space == kLocalSpace  ? is_local
                                : is_constant,
        Scalar::u32);
}

bool Lowering::lower_memory() {
  const std::string& name = modifiers_.name();
  if (name == "ld" || name == "ldu" || name == "st") {
    lower_transfer(name == "st" ? Op::store : Op::load);
  } else if (name == "atom" || name == "red") {
    lower_atomic();
  } else if (name == "cvta" || name == "isspacep") {
    lower_address_conversion();
  } else if (name == "membar" || name == "fence") {
    const auto order = modifiers_.take_one({"sc", "acquire", "release", "acq_rel"});
    const Scope scope = take_scope();
    const TextId called =
        build_.text(scope == Scope::block ? "__threadfence_block()" : "__threadfence()");
    build_.emit({.op = Op::fence,
                 .immediate = build_.sync({.scope = scope,
                                           .memory = kAllMemory,
                                           .acquires = order != 2U,
                                           .releases = order != 1U,
                                           .is_total = name == "membar" || order == 0U,
                                           .name = called})});
  } else {
    return false;
  }
  return true;
}

}  // namespace lanewise::sim::ptx
