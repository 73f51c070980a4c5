// Where variables are kept: in registers, in regions, or on the stack.

#include <fmt/format.h>

#include <algorithm>

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u64 kLargestShared = u64{1} << (kSharedRangeBits - 1);

}  // namespace

Register Lowering::changeable(Scalar type) {
  const Register made = build_.variable(type);
  changeable_.insert(made.row());
  return made;
}

// A register that keeps the value that this one has now.
Register Lowering::snapshot(Register value) {
  if (!changeable_.contains(value.row())) return value;
  return build_.compute(Op::copy, value.is_wide() ? Scalar::u64 : Scalar::u32, {value});
}

Lowering::Instance Lowering::instance_of(const Callee& callee) {
  const Survey& survey = callee.survey;
  Instance made{.callee = &callee, .exit = build_.label()};
  made.cells.resize(survey.cells.size());
  if (callee.has_frame) made.frame = changeable(Scalar::u32);
  // What its callers write, read or save cannot wait for the statement that sets it.
  const std::size_t passed = survey.routine->results.size() + survey.routine->parameters.size();
  for (u32 number = 0; callee.is_shared && number < survey.cells.size(); ++number) {
    if (callee.is_recursive || survey.cells[number].variable < passed) cell(made, number);
  }
  return made;
}

// At each entry, since a call must not find what the one before it left.
void Lowering::unset_variables(Instance& instance) {
  const Survey& survey = instance.survey();
  for (u32 number = 0; number < survey.cells.size(); ++number) {
    const Cell& each = survey.cells[number];
    if (!each.may_be_unset) continue;
    const Variable& variable = instance.variable(each.variable);
    const bool is_named = variable.space == StateSpace::local && survey.own_body;
    build_.emit({Op::unset,
                 each.type(),
                 {cell(instance, number)},
                 {},
                 is_named ? build_.text(std::string(variable.name)) : TextId{}});
  }
  if (survey.routine->is_kernel || instance.callee->has_frame) return;
  for (u32 number = 0; number < survey.homes.size(); ++number) {
    if (survey.homes[number].kind != Home::Kind::local ||
        instance.variable(number).space != StateSpace::local)
      continue;
    build_.emit({.op = Op::unset_memory,
                 .immediate = build_.access({.region = region_of(instance, number)})});
  }
}

Register Lowering::cell(Instance& instance, u32 number) {
  std::optional<Register>& held = instance.cells[number];
  if (!held) held = changeable(instance.survey().cells[number].type());
  return *held;
}

void Lowering::set_cell(Instance& instance, u32 number, Register value) {
  std::optional<Register>& held = instance.cells[number];
  if (!held && instance.survey().cells[number].is_set_once && !options_.keeps_every_line) {
    held = snapshot(value);
  } else {
    build_.assign(cell(instance, number), value);
  }
}

// The bits, as an unsigned integer of the type's size. `offset` is a multiple of that.
Register Lowering::fetch(Instance& instance, u32 variable, u64 offset, Scalar type) {
  const Survey& survey = instance.survey();
  const Scalar bits = integer_type(bits_of(type));
  if (survey.homes[variable].kind != Home::Kind::cells) {
    const Piece loaded{variable, offset, bits, build_.variable(bits)};
    move_in_memory(Op::load, instance, loaded);
    return loaded.value;
  }
  Register whole = build_.constant(bits, 0);
  const auto [first, end] = survey.cells_at(variable, offset, bits_of(type) / 8);
  for (u32 number = first; number < end; ++number) {
    const Cell& each = survey.cells[number];
    const Register lowered = apply(Op::shift_right, each.type(), cell(instance, number),
                                   build_.word(8 * (std::max(offset, each.offset) - each.offset)));
    whole = apply(Op::bit_or, bits, whole,
                  apply(Op::shift_left, bits, build_.convert(bits, each.type(), lowered),
                        build_.word(8 * (std::max(offset, each.offset) - offset))));
  }
  return whole;
}

// A piece is made of whole cells.
void Lowering::put(Instance& instance, const Piece& piece) {
  const Survey& survey = instance.survey();
  if (survey.homes[piece.variable].kind != Home::Kind::cells)
    return move_in_memory(Op::store, instance, piece);
  const Scalar bits = integer_type(bits_of(piece.type));
  const auto [first, end] = survey.cells_at(piece.variable, piece.offset, bits_of(bits) / 8);
  for (u32 number = first; number < end; ++number) {
    const Cell& each = survey.cells[number];
    const Register lowered =
        apply(Op::shift_right, bits, piece.value, build_.word(8 * (each.offset - piece.offset)));
    set_cell(instance, number, build_.convert(each.type(), bits, lowered));
  }
}

void Lowering::move_in_memory(Op op, Instance& instance, const Piece& piece) {
  const u32 region = region_of(instance, piece.variable);
  const u64 start = region == stack_ ? instance.survey().homes[piece.variable].frame_offset : 0;
  move_at(op, piece.type, {{}, instance.frame},
          {.region = region,
           .offset = start + piece.offset,
           .stride = 1,
           .name = build_.text(program_.regions[region].name)},
          {piece.value});
}

u32 Lowering::region_of(const Instance& instance, u32 variable) {
  const Variable& declared = instance.variable(variable);
  const Home::Kind kind = instance.survey().homes[variable].kind;
  if (kind == Home::Kind::not_covered || kind == Home::Kind::cells)
    throw NotCovered{fmt::format("the declaration of {}", declared.name)};
  if (kind == Home::Kind::local && instance.callee->has_frame && stack_ != kNone) return stack_;
  const auto [place, is_new] = regions_.try_emplace(&declared);
  if (!is_new) return place->second;
  return place->second =
             build_.region(kind == Home::Kind::kernel_parameter
                               ? Region{.name = fmt::format("parameter {}", variable + 1),
                                        .space = Space::constant,
                                        .argument = variable}
                               : Region{plain_name(declared.name),
                                        kind == Home::Kind::shared ? Space::shared : Space::local,
                                        declared.size()});
}

u32 Lowering::region_of(const Variable& of_module) {
  if (const auto found = regions_.find(&of_module); found != regions_.end()) return found->second;
  Region region{plain_name(of_module.name), Space::shared, of_module.size()};
  if (of_module.space == StateSpace::shared && of_module.is_extern) {
    region.is_dynamic = true;
    if (!dynamic_shared_) dynamic_shared_ = build_.region(region);
    return *dynamic_shared_;
  }
  if (of_module.space == StateSpace::shared && region.size <= kLargestShared)
    return regions_[&of_module] = build_.region(region);
  if (!is_device_variable(of_module))
    throw NotCovered{fmt::format("the declaration of {}", region.name)};

  region.space = of_module.space == StateSpace::constant ? Space::constant : Space::buffer;
  region.argument = static_cast<u32>(made_.parameters + made_.variables.size());
  made_.variables.emplace_back(of_module.name);
  return regions_[&of_module] = build_.region(region);
}

}  // namespace lanewise::sim::ptx
