#include "simulator/ptx/call_graph.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "simulator/program/program.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr std::size_t kMostRoutines = 4000;
constexpr u64 kMostInlinedStatements = 150'000;

// An argument that is a constant fits any parameter.
bool fits(std::span<const Operand> given, const std::vector<Variable>& wanted, const Body& body) {
  return std::ranges::equal(given, wanted, [&](const Operand& one, const Variable& other) {
    return one.variable == kNoVariable || body.variables[one.variable].size() == other.size();
  });
}

}  // namespace

CallGraph::CallGraph(const Module& module, const Routine& kernel, bool keeps_locals)
    : module_(module), keeps_locals_(keeps_locals) {
  visit(kernel);
  find_recursion();
  for (const u64 statements : {kMostInlinedStatements, u64{2000}, u64{200}, u64{0}}) {
    if (share_those_above(statements)) break;
  }
  give_frames();
}

std::span<Callee* const> CallGraph::targets_of(const Statement& call) const {
  return targets_.at(&call);
}

Callee& CallGraph::visit(const Routine& routine) {
  if (const auto found = callees_.find(&routine); found != callees_.end()) return found->second;
  if (callees_.size() == kMostRoutines)
    throw Unsupported("a kernel of {} calls over {} functions", module_.file(), kMostRoutines);
  Callee& callee =
      callees_.emplace(&routine, Callee{{module_, routine, keeps_locals_}}).first->second;
  for (const Statement& at : callee.survey.body->statements) {
    if (operation_of(at).opcode != Opcode::call) continue;
    std::vector<Callee*>& targets = targets_[&at];
    for (const Routine* target : routines_called(at, *callee.survey.body))
      callee.calls.push_back(targets.emplace_back(&visit(*target)));
  }
  callees_first_.push_back(&callee);
  return callee;
}

std::vector<const Routine*> CallGraph::routines_called(const Statement& call, const Body& body) {
  const CallOperands operands(call);
  std::vector<const Routine*> found;
  if (operands.target == nullptr) return found;
  if (operands.target->variable == kNoVariable) {
    const Routine* named = module_.routine(operands.target->name);
    if (named != nullptr && !named->is_kernel) found.push_back(named);
    return found;
  }
  for (const Routine* each : routines_with_addresses()) {
    if (fits(operands.results, each->results, body) &&
        fits(operands.arguments, each->parameters, body))
      found.push_back(each);
  }
  return found;
}

// Anywhere in the module, since one kernel may store a pointer for another.
const std::set<const Routine*>& CallGraph::routines_with_addresses() {
  if (with_addresses_) return *with_addresses_;
  std::set<const Routine*>& taken = with_addresses_.emplace();
  const auto add = [&](const Operand& operand) {
    const Routine* named =
        operand.variable == kNoVariable ? module_.routine(operand.name) : nullptr;
    if (named != nullptr && !named->is_kernel) taken.insert(named);
  };
  for (const Variable& variable : module_.variables())
    std::ranges::for_each(module_.initializer_of(variable), add);
  for (const Routine& routine : module_.routines()) {
    for (const Statement& at : module_.body_of(routine).statements) {
      if (operation_of(at).opcode != Opcode::call) std::ranges::for_each(at.operands, add);
    }
  }
  return taken;
}

void CallGraph::find_recursion() {
  for (Callee* callee : callees_first_) {
    std::set<Callee*> reached;
    for (std::vector<Callee*> next{callee}; !next.empty();) {
      const Callee* caller = next.back();
      next.pop_back();
      std::ranges::copy_if(caller->calls, std::back_inserter(next),
                           [&](Callee* each) { return reached.insert(each).second; });
    }
    callee->is_recursive = reached.contains(callee);
  }
}

// Shares the routines that are called twice, and have more statements with their calls inlined.
// Returns whether the kernel is then small enough.
bool CallGraph::share_those_above(u64 statements) {
  std::map<const Callee*, u64> callers;
  for (const Callee* callee : callees_first_) {
    for (const Callee* target : callee->calls) ++callers[target];
  }
  std::map<const Callee*, u64> sizes;
  u64 total = 0;
  for (Callee* callee : callees_first_) {
    u64 size = callee->survey.body->statements.size();
    for (const Callee* target : callee->calls) size += sizes[target];
    callee->is_shared = callee->is_recursive || (size > statements && callers[callee] > 1);
    (callee->is_shared ? total : sizes[callee]) += size;
  }
  return total + sizes[callees_first_.back()] <= kMostInlinedStatements;
}

// Regions are few, so callers get them first.
void CallGraph::give_frames() {
  constexpr u64 kMostLocalRegions = kMostRanges * 3 / 4;
  u64 regions = 0;
  std::for_each(callees_first_.rbegin(), callees_first_.rend(), [&](auto& callee) {
    const u64 locals = std::ranges::count(callee->survey.homes, Home::Kind::local, &Home::kind);
    callee->has_frame = callee->is_recursive || regions + locals > kMostLocalRegions;
    if (!callee->has_frame) regions += locals;
  });
}

}  // namespace lanewise::sim::ptx
