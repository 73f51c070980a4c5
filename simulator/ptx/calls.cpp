// Calls, and the stack that lets them recur.

#include <algorithm>
#include <utility>

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u64 kRecursiveStackBytes = 16384;

// A routine that can reach itself keeps its cells and the number of its call there too, while it
// calls.
u64 frame_bytes_of(const Callee& callee) {
  if (!callee.has_frame) return 0;
  return callee.survey.frame_bytes +
         (callee.is_recursive ? round_up<u64>(8 * (callee.survey.cells.size() + 1), 16) : 0);
}

// The offsets and types by which a variable is written whole.
std::vector<std::pair<u64, Scalar>> parts_of(const Survey& survey, u32 variable) {
  const Home& home = survey.homes[variable];
  std::vector<std::pair<u64, Scalar>> parts;
  for (u32 cell = home.first_cell; cell < home.end_cell; ++cell)
    parts.emplace_back(survey.cells[cell].offset, survey.cells[cell].type());
  const u64 size = home.kind == Home::Kind::local ? survey.body->variables[variable].size() : 0;
  const Scalar unit = size % 4 == 0 ? Scalar::u32 : Scalar::u8;
  for (u64 offset = 0; offset < size; offset += bits_of(unit) / 8) parts.emplace_back(offset, unit);
  return parts;
}

bool is_passable(const Survey& survey, u32 variable) {
  return variable < survey.homes.size() && (survey.homes[variable].kind == Home::Kind::cells ||
                                            survey.homes[variable].kind == Home::Kind::local);
}

bool can_call(const Survey& caller, const CallOperands& operands, const Survey& target) {
  const Routine& routine = *target.routine;
  for (u32 i = 0; i < routine.results.size() + routine.parameters.size(); ++i) {
    if (!is_passable(target, i)) return false;
  }
  const auto is_variable = [&](const Operand& each) {
    return each.kind == Operand::Kind::name && each.number == 0 && !each.is_negated &&
           is_passable(caller, each.variable);
  };
  const auto is_value = [&](const Operand& each) {
    return is_variable(each) || each.kind == Operand::Kind::integer ||
           each.kind == Operand::Kind::real;
  };
  return operands.arguments.size() == routine.parameters.size() &&
         operands.results.size() == routine.results.size() &&
         std::ranges::all_of(operands.arguments, is_value) &&
         std::ranges::all_of(operands.results, is_variable);
}

}  // namespace

void Lowering::reserve_stack() {
  u64 plain = 0;
  u64 recursive = 0;
  for (const Callee* callee : calls_.callees_first())
    (callee->is_recursive ? recursive : plain) += frame_bytes_of(*callee);
  const u64 bytes = plain + std::max(recursive, std::min(kRecursiveStackBytes, 128 * recursive));
  stack_top_ = changeable(Scalar::u32);
  if (bytes == 0) return;
  stack_ =
      build_.region({.name = "the stack", .space = Space::local, .size = bytes, .is_stack = true});
}

void Lowering::push_frame(Instance& instance) {
  const u64 bytes = frame_bytes_of(*instance.callee);
  if (bytes == 0) return;
  build_.assign(instance.frame, stack_top_);
  build_.assign(stack_top_, on_words(Op::add, stack_top_, bytes));
  const Register size = build_.word(program_.regions[stack_].size);
  lower_if(build_.compare(kGreater, Scalar::u32, stack_top_, size), [&] {
    build_.emit({.op = Op::give_up,
                 .immediate = build_.text("its calls go deeper than the simulator's stack")});
  });
}

// They lie at the top of the stack, where the caller's frame ends.
void Lowering::save_registers(Op op) {
  Instance& caller = *at_.instance;
  if (op == Op::load)
    build_.assign(caller.frame, on_words(Op::subtract, stack_top_, frame_bytes_of(*caller.callee)));
  Registers saved{shared_callees_.at(caller.callee).code.return_to};
  for (u32 number = 0; number < caller.cells.size(); ++number)
    saved.push_back(cell(caller, number));
  u64 offset = caller.survey().frame_bytes;
  for (const Register held : saved) {
    move_at(op, held.is_wide() ? Scalar::u64 : Scalar::u32, {{}, caller.frame},
            {.region = stack_, .offset = std::exchange(offset, offset + 8), .stride = 1}, {held});
  }
}

std::vector<Lowering::Piece> Lowering::arguments_for(const Callee& target,
                                                     std::span<const Operand> given) {
  std::vector<Piece> pieces;
  auto parameter = static_cast<u32>(target.survey.routine->results.size());
  for (const Operand& argument : given) {
    for (const auto& [offset, type] : parts_of(target.survey, parameter)) {
      const bool is_narrowed = argument.real_bits == 64 && type == Scalar::u32;
      const Register value =
          argument.variable != kNoVariable ? fetch(*at_.instance, argument.variable, offset, type)
          : is_narrowed ? build_.number(Scalar::f32, to_double(Scalar::f64, argument.number))
                        : build_.constant(type, argument.number >> 8 * offset % 64);
      pieces.push_back({parameter, offset, type, snapshot(value)});
    }
    ++parameter;
  }
  return pieces;
}

std::vector<Lowering::Piece> Lowering::results_of(Instance& target,
                                                  std::span<const Operand> wanted) {
  std::vector<Piece> pieces;
  for (u32 result = 0; result < wanted.size(); ++result) {
    const u32 variable = wanted[result].variable;
    for (const auto& [offset, type] : parts_of(at_.instance->survey(), variable))
      pieces.push_back({variable, offset, type, snapshot(fetch(target, result, offset, type))});
  }
  return pieces;
}

void Lowering::call_routine(const Callee& target, const CallOperands& operands) {
  const u32 place = build_.place();
  Instance inlined;
  if (!target.is_shared) {
    inlined = instance_of(target);
    inlined.call_place = place;
    inlined.caller = at_.instance;
    inlined.call = at_.statement;
  }
  Instance& instance = target.is_shared ? shared_callees_.at(&target).instance : inlined;
  const bool may_come_back = target.is_recursive && at_.instance->callee->is_recursive;

  const std::vector<Piece> arguments = arguments_for(target, operands.arguments);
  if (may_come_back) save_registers(Op::store);
  push_frame(instance);
  for (const Piece& piece : arguments) put(instance, piece);
  target.is_shared ? go_to(shared_callees_.at(&target).code) : lower_body(instance);
  build_.return_to(place);
  const std::vector<Piece> results = results_of(instance, operands.results);
  if (frame_bytes_of(target) != 0) build_.assign(stack_top_, instance.frame);
  if (may_come_back) save_registers(Op::load);
  for (const Piece& piece : results) put(*at_.instance, piece);
}

void Lowering::call_heap(const CallOperands& operands) {
  const bool allocates = operands.target->name == "malloc";
  if (operands.arguments.size() != 1 || operands.results.size() != (allocates ? 1 : 0) ||
      !is_passable(at_.instance->survey(), operands.arguments[0].variable) ||
      (allocates && !is_passable(at_.instance->survey(), operands.results[0].variable)))
    throw NotCovered{"this call of " + plain_name(operands.target->name)};
  const Register given = fetch(*at_.instance, operands.arguments[0].variable, 0, Scalar::u64);
  if (!allocates) return build_.emit({Op::release, Scalar::u64, {}, {given}});
  const Register address = build_.variable(Scalar::u64);
  build_.emit({Op::allocate, Scalar::u64, {address}, {given}});
  put(*at_.instance, {operands.results[0].variable, 0, Scalar::u64, address});
}

void Lowering::call_library(const CallOperands& operands) {
  const std::string_view name = operands.target->name;
  if (name == "malloc" || name == "free") return call_heap(operands);
  const bool prints = name == "vprintf";
  const auto is_variable = [&](const Operand& each) {
    return is_passable(at_.instance->survey(), each.variable);
  };
  if ((!prints && name != "__assertfail") || operands.arguments.size() < 2 ||
      !std::ranges::all_of(operands.arguments.first(2), is_variable) ||
      !std::ranges::all_of(operands.results, is_variable))
    throw NotCovered{"a call of " + plain_name(name)};
  Registers pointers;
  for (const Operand& argument : operands.arguments.first(prints ? 2 : 1))
    pointers.push_back(fetch(*at_.instance, argument.variable, 0, Scalar::u64));
  build_.emit({prints ? Op::print : Op::trap,
               Scalar::u32,
               {},
               pointers,
               prints ? TextId{} : build_.text("fails the assertion")});
  for (const Operand& result : operands.results) put(*at_.instance, {result.variable});
}

// Whatever is not covered is found before any code is written, as that may hold labels.
void Lowering::lower_call() {
  modifiers_.take("uni");
  const CallOperands operands(*at_.statement);
  if (operands.target == nullptr || !modifiers_.all_taken() ||
      std::ranges::count(operands.results, kNoVariable, &Operand::variable) > 0)
    throw NotCovered();
  const std::span<Callee* const> targets = calls_.targets_of(*at_.statement);
  for (const Callee* target : targets) {
    if (!can_call(at_.instance->survey(), operands, target->survey))
      throw NotCovered{"this call of " + plain_name(target->survey.routine->name)};
  }
  if (operands.target->variable == kNoVariable) {
    targets.empty() ? call_library(operands) : call_routine(*targets[0], operands);
  } else {
    const Register pointer = snapshot(read(*operands.target, Scalar::u64));
    const Label after = build_.label();
    // Each target writes the results, so they need registers of their own.
    for (const Operand& result : operands.results) {
      const auto [first, end] = at_.instance->survey().cells_at(result.variable, 0, ~u64{0});
      for (u32 number = first; number < end; ++number) cell(*at_.instance, number);
    }
    for (const Callee* target : targets) {
      const u64 address = address_of_routine(module_, *target->survey.routine);
      lower_if(build_.compare(kEqual, Scalar::u64, pointer, build_.constant(Scalar::u64, address)),
               [&] {
                 call_routine(*target, operands);
                 build_.jump(after);
               });
    }
    build_.emit({.op = Op::trap,
                 .immediate = build_.text(
                     "calls through a pointer that leads to no function of that type")});
    build_.start(after);
  }
  modifiers_ = {};
  at_.used_operands = low_mask(at_.statement->operands.size());
}

}  // namespace lanewise::sim::ptx
