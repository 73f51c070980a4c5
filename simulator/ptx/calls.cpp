// Calls, and the stack that lets them recurse.

#include <algorithm>
#include <functional>

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u64 kFrameAlignment = 16;
constexpr u64 kRecursiveStackBytes = 16384;
constexpr std::size_t kMostRoutines = 2000;

// In `call (results), target, (arguments)`, each list is optional.
std::size_t position_of_target(const Statement& call) {
  return call.operands.at(0).kind == Operand::Kind::list ? 1 : 0;
}

void for_each_name(const Operand& operand, const std::function<void(const std::string&)>& visit) {
  if (!operand.name.empty()) visit(operand.name);
  for (const Operand& item : operand.items) for_each_name(item, visit);
}

}  // namespace

// A call through a pointer can reach any routine whose address is taken.
std::vector<std::string> Lowering::targets_of(const Statement& call) const {
  const std::string& name = call.operands.at(position_of_target(call)).name;
  if (!name.starts_with('%')) return {name};
  std::set<std::string> taken;
  const auto add = [&](const std::string& symbol) {
    if (module_.routines.contains(symbol)) taken.insert(symbol);
  };
  for (const auto& [symbol, variable] : module_.variables) {
    for (const Operand& item : variable.initializer) add(item.name);
  }
  for (const auto& [symbol, routine] : module_.routines) {
    for (const Statement& at : routine.body) {
      if (at.opcode.starts_with("mov")) add(at.operands.at(1).name);
    }
  }
  return {taken.begin(), taken.end()};
}

Lowering::Callee& Lowering::survey(const std::string& name) {
  const auto [place, is_new] = callees_.try_emplace(name);
  Callee& callee = place->second;
  if (!is_new) return callee;
  if (callees_.size() > kMostRoutines) throw NotCovered();
  callee = {&module_.routines.at(name), build_.label(), build_.variable(Scalar::u32)};
  survey_symbols(callee);
  for (const Statement& at : callee.routine->body) {
    if (at.opcode.starts_with("call")) survey_call(callee, at);
  }
  callees_first_.push_back(&callee);
  return callee;
}

// Gives every name that the routine uses its place.
void Lowering::survey_symbols(Callee& callee) {
  current_ = &callee;
  const Statement outermost;
  at_ = &outermost;
  const auto declare = [&](const std::string& name) { find(name); };
  std::ranges::for_each(callee.routine->results, declare);
  std::ranges::for_each(callee.routine->parameters, declare);
  for (const Statement& statement : callee.routine->body) {
    at_ = &statement;
    for (const Operand& each : statement.operands) for_each_name(each, declare);
  }
  callee.registers.push_back(callee.return_to);
  callee.frame_bytes = round_up(callee.frame_bytes, kFrameAlignment);
}

void Lowering::survey_call(Callee& callee, const Statement& call) {
  for (const std::string& name : targets_of(call)) {
    if (!module_.routines.contains(name)) continue;
    Callee& target = survey(name);
    callee.calls.insert(&target);
    call_numbers_[{&call, &target}] = static_cast<u32>(target.returns.size());
    target.returns.push_back(build_.label());
  }
}

// A routine that can reach itself keeps its registers in its frame while it calls.
void Lowering::reserve_stack() {
  u64 bytes = 0;
  bool recurses = false;
  for (Callee* callee : callees_first_) {
    std::set<Callee*> reached;
    for (std::vector<Callee*> next{callee}; !next.empty();) {
      const Callee* caller = next.back();
      next.pop_back();
      std::ranges::copy_if(caller->calls, std::back_inserter(next),
                           [&](Callee* each) { return reached.insert(each).second; });
    }
    callee->is_recursive = reached.contains(callee);
    if (callee->is_recursive)
      callee->frame_bytes += round_up(8 * callee->registers.size(), kFrameAlignment);
    recurses = recurses || callee->is_recursive;
    bytes += callee->frame_bytes;
  }
  if (recurses) bytes = std::max(bytes, std::min(kRecursiveStackBytes, 128 * bytes));
  stack_ =
      build_.region({.name = "the stack", .space = Space::local, .size = bytes, .is_stack = true});
}

void Lowering::copy_in_stack(u64 to, u64 from, u64 bytes) {
  const Scalar unit = (to | from | bytes) % 4 == 0 ? Scalar::u32 : Scalar::u8;
  for (u64 done = 0; done < bytes; done += bits_of(unit) / 8) {
    const Register value = build_.variable(unit);
    move_in_frame(Op::load, from + done, unit, value);
    move_in_frame(Op::store, to + done, unit, value);
  }
}

void Lowering::save_registers(Op op) {
  if (!current_->is_recursive) return;
  u64 offset = current_->frame_bytes;
  for (const Register held : current_->registers)
    move_in_frame(op, offset -= 8, held.is_wide() ? Scalar::u64 : Scalar::u32, held);
}

void Lowering::call_routine(Callee& target, const Operand* results, const Operand* arguments) {
  const u64 above = current_->frame_bytes;
  const auto pass = [&](const Operand* ours, const std::vector<std::string>& theirs, bool inward) {
    for (std::size_t i = 0; ours != nullptr && i < std::min(ours->items.size(), theirs.size());
         ++i) {
      const Symbol* own = find(ours->items[i].name);
      const Symbol& other = target.symbols.at({0, theirs[i]});
      if (own == nullptr || own->declared->space != "param" || other.declared->space != "param")
        throw NotCovered();
      const u64 bytes = std::min(size_of(*own->declared), size_of(*other.declared));
      inward ? copy_in_stack(above + other.frame_offset, own->frame_offset, bytes)
             : copy_in_stack(own->frame_offset, above + other.frame_offset, bytes);
    }
  };
  const Label fits = build_.label();
  const Label overflows = build_.label();
  build_.branch(
      build_.compare(kGreater, Scalar::u32, on_words(Op::add, frame_, above + target.frame_bytes),
                     build_.word(program_.regions[stack_].size)),
      overflows, fits);
  build_.start(overflows);
  build_.emit({.op = Op::give_up,
               .immediate = build_.text("its calls go deeper than the simulator's stack")});
  build_.start(fits);

  pass(arguments, target.routine->parameters, true);
  save_registers(Op::store);
  const u32 number = call_numbers_.at({at_, &target});
  build_.assign(target.return_to, build_.word(number));
  build_.assign(frame_, on_words(Op::add, frame_, above));
  build_.jump(target.entry);
  build_.start(target.returns[number]);
  build_.assign(frame_, on_words(Op::subtract, frame_, above));
  save_registers(Op::load);
  pass(results, target.routine->results, false);
}

void Lowering::call_library(const std::string& name, const Operand* results,
                            const Operand* arguments) {
  if ((name != "vprintf" && name != "__assertfail") || arguments == nullptr) throw NotCovered();
  const auto offset_of = [&](const Operand& parameter) {
    const Symbol* symbol = find(parameter.name);
    if (symbol == nullptr) throw NotCovered();
    return symbol->frame_offset;
  };
  Registers pointers{build_.variable(Scalar::u64), build_.variable(Scalar::u64)};
  for (const int i : {0, 1})
    move_in_frame(Op::load, offset_of(arguments->items.at(i)), Scalar::u64, pointers[i]);
  if (name == "__assertfail")
    return build_.emit(
        {Op::trap, Scalar::u32, {}, {pointers[0]}, build_.text("fails the assertion")});
  build_.emit({Op::print, Scalar::u32, {}, pointers});
  if (results != nullptr)
    move_in_frame(Op::store, offset_of(results->items.at(0)), Scalar::u32, {});
}

void Lowering::lower_call() {
  modifiers_.take("uni");
  const std::size_t position = position_of_target(*at_);
  const Operand* results = position == 1 ? &operand(0) : nullptr;
  const Operand* arguments = at_->operands.size() > position + 1 ? &operand(position + 1) : nullptr;
  const std::string& name = operand(position).name;
  if (!name.starts_with('%')) {
    return module_.routines.contains(name) ? call_routine(callees_.at(name), results, arguments)
                                           : call_library(name, results, arguments);
  }
  const Label after = build_.label();
  for (const std::string& target : targets_of(*at_)) {
    const Label calls = build_.label();
    const Label other = build_.label();
    build_.branch(build_.compare(kEqual, Scalar::u64, read(position, Scalar::u64),
                                 read(Operand{.name = target}, Scalar::u64)),
                  calls, other);
    build_.start(calls);
    call_routine(callees_.at(target), results, arguments);
    build_.jump(after);
    build_.start(other);
  }
  build_.emit({.op = Op::trap,
               .immediate = build_.text("calls through a pointer that leads to no function")});
  build_.start(after);
}

}  // namespace lanewise::sim::ptx
