#include "simulator/ptx/lower.hpp"

#include <algorithm>
#include <utility>

#include "common/error.hpp"
#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim {
namespace ptx {

Lowering::Lowering(const Module& module, const Routine& kernel, const KernelOptions& options,
                   LoweredKernel& made)
    : module_(module),
      options_(options),
      made_(made),
      program_(made.program),
      build_(made.program),
      calls_(module, kernel, options.keeps_every_line) {
  program_.name = options.sources.main.name;
  program_.model = MemoryModel::cuda;
  UsersFiles users = users_files(module, options.sources);
  program_.files = std::move(users.files);
  files_ = std::move(users.places);
  made_.parameters = kernel.parameters.size();
}

// A subroutine lies before its callers, so the lanes that skip a call wait for those that make it.
// It can return only once all its callers are lowered, so the parts are put in order at the end.
void Lowering::run() {
  const auto part = [&](const auto& lower) {
    lower();
    return std::exchange(program_.code, {});
  };
  carry_ = changeable(Scalar::u32);
  reserve_stack();
  for (const Callee* callee : calls_.callees_first()) {
    if (callee->is_shared) shared_callees_[callee] = {instance_of(*callee), subroutine()};
  }
  const Label start = build_.label();
  std::map<const Callee*, std::vector<Instruction>> bodies;
  for (const Callee* callee : calls_.callees_first()) {
    if (!callee->is_shared) continue;
    bodies[callee] = part([&] {
      build_.start(shared_callees_[callee].code.entry);
      lower_body(shared_callees_[callee].instance);
    });
  }
  std::vector<Instruction> kernels_code = part([&] {
    Instance kernel = instance_of(*calls_.callees_first().back());
    build_.start(start);
    push_frame(kernel);
    lower_body(kernel);
  });

  build_.return_to(0);
  build_.assign(stack_top_, {});
  if (copies_) {
    for (const Register count : {copies_->issued, copies_->finished, copies_->groups})
      build_.assign(count, {});
  }
  build_.jump(start);
  if (copies_) lower_finishing_of_copies();
  for (const Callee* callee : calls_.callees_first()) {
    if (!callee->is_shared) continue;
    std::ranges::move(bodies[callee], std::back_inserter(program_.code));
    return_from(shared_callees_[callee].code);
  }
  std::ranges::move(kernels_code, std::back_inserter(program_.code));
  build_.finish({options_.floats.fuses, options_.keeps_every_line});
}

// A line that is not the user's counts as the one that it was called from.
u32 Lowering::place_for(u32 line) {
  Instance& instance = *at_.instance;
  const std::vector<cuda::ptx::Line>& lines = instance.survey().body->lines;
  std::vector<u32> chain;
  for (; line != 0 && !instance.places.contains(line); line = lines[line].caller)
    chain.push_back(line);
  u32 place = line == 0 ? instance.call_place : instance.places[line];
  std::ranges::reverse(chain);
  for (const u32 inner : chain) {
    if (files_.contains(lines[inner].file) && lines[inner].line != 0) {
      build_.at({files_[lines[inner].file], lines[inner].line, place, lines[inner].column});
      place = build_.place();
    }
    instance.places[inner] = place;
  }
  return place;
}

void Lowering::begin_statement(const Statement& statement) {
  at_ = {at_.instance, &statement, operation_of(statement)};
  modifiers_ = Modifiers(statement);
  build_.return_to(place_for(statement.line));
}

void Lowering::lower_if(Register condition, const std::function<void()>& then) {
  const Label taken = build_.label();
  const Label after = build_.label();
  branch_on(condition, taken, after);
  build_.start(taken);
  then();
  build_.start(after);
}

void Lowering::lower_statement() {
  const auto or_give_up = [&](const auto& lower) {
    const std::size_t before = program_.code.size();
    try {
      lower();
    } catch (const NotCovered& cause) {
      program_.code.resize(before);
      give_up(cause);
    }
  };
  const auto lower_all_of_it = [&] {
    lower_operation();
    if (!modifiers_.all_taken() || at_.used_operands != low_mask(at_.statement->operands.size()))
      throw NotCovered();
  };
  if (!at_.statement->guard) return or_give_up(lower_all_of_it);
  or_give_up(
      [&] { lower_if(predicate(*at_.statement->guard), [&] { or_give_up(lower_all_of_it); }); });
}

std::string Lowering::line_at_hand() const {
  const Place& place = program_.places[build_.place()];
  const std::string& file = program_.files[place.file].name;
  return place.line == 0 ? file : fmt::format("{}:{}", file, place.line);
}

void Lowering::give_up(const NotCovered& cause) {
  build_.emit({.op = Op::give_up,
               .immediate = build_.text(fmt::format(
                   "the simulator does not cover {}, which {} uses",
                   cause.what.empty() ? at_.statement->opcode : cause.what, line_at_hand()))});
}

void Lowering::lower_operation() {
  switch (at_.operation.family) {
    case Family::call: return lower_call();
    case Family::trap: return lower_trap();
    case Family::hint: return lower_hint();
    case Family::transfer: return lower_transfer();
    case Family::atomic: return lower_atomic();
    case Family::address: return lower_address_conversion();
    case Family::fence: return lower_fence();
    case Family::copy: return lower_copy();
    case Family::mbarrier: return lower_mbarrier();
    case Family::texture: return lower_texture();
    case Family::surface: return lower_surface();
    case Family::image_query: return lower_image_query();
    case Family::matrix: return lower_matrix();
    case Family::warp: return lower_warp();
    case Family::barrier: return lower_barrier();
    case Family::move: return lower_move();
    case Family::bits: return lower_bits(modifiers_.take_type());
    case Family::integer: return lower_integer(modifiers_.take_type());
    case Family::real: return lower_float(modifiers_.take_type());
    case Family::comparison: return lower_comparison(modifiers_.take_type());
    case Family::conversion: return lower_conversion();
    case Family::arithmetic: {
      const PackedType type = modifiers_.take_type();
      return is_float(type.scalar) ? lower_float(type) : lower_integer(type);
    }
    case Family::jump:
    case Family::unknown: throw NotCovered();
  }
}

// These change only how long something takes. A launch starts after the one before it has ended,
// which is all that griddepcontrol waits for.
void Lowering::lower_hint() {
  if (at_.operation.opcode == Opcode::createpolicy)
    write(operand(0), build_.constant(Scalar::u64, 0), Scalar::u64);
  modifiers_ = {};
  at_.used_operands = low_mask(at_.statement->operands.size());
}

// Cooperative groups trap at the grid's barrier if the launch gave them no workspace.
void Lowering::lower_trap() {
  const bool needs_workspace = asks_for_grid_workspace_ && may_be_in_cooperative_groups();
  build_.emit(
      {.op = Op::trap,
       .immediate = build_.text(
           needs_workspace ? "calls grid.sync() in a launch that is not cooperative" : "traps")});
}

}  // namespace ptx

LoweredKernel lower_kernel(const cuda::ptx::Module& module, std::string_view symbol,
                           const KernelOptions& options) {
  const cuda::ptx::Routine* kernel = module.routine(symbol);
  if (kernel == nullptr || !kernel->is_kernel)
    throw InputError("{} has no kernel {}", module.file(), symbol);
  if (module.address_bits() != 64)
    throw Unsupported("the simulator does not cover addresses of {} bits, which {} uses",
                      module.address_bits(), module.file());
  LoweredKernel made;
  try {
    ptx::Lowering(module, *kernel, options, made).run();
  } catch (const std::out_of_range&) {
    throw InputError("the PTX of {} has an instruction whose operands do not fit it",
                     module.file());
  }
  return made;
}

}  // namespace lanewise::sim
