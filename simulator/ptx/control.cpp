// Basic blocks and branches.

#include <algorithm>
#include <utility>

#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {

// It ends at the instance's exit, with that label started.
void Lowering::lower_body(Instance& instance) {
  const auto outer = std::exchange(at_, {&instance});
  const Survey& survey = instance.survey();
  unset_variables(instance);

  std::vector<Label> labels(survey.starts.size());
  std::ranges::generate(labels, [&] { return build_.label(); });
  std::vector<Label> ways_in = labels;  // a loop's latch, once the loop has begun
  std::map<u32, Label> latches;
  for (const Placed& placed : survey.order) {
    if (placed.is_latch) latches[placed.block] = build_.label();
  }
  const Label end = build_.label();
  for (const auto [block, is_latch] : survey.order) {
    build_.start(is_latch ? latches[block] : labels[block]);
    if (latches.contains(block)) ways_in[block] = latches[block];
    is_latch ? build_.jump(labels[block]) : lower_block(block, ways_in, end);
  }
  if (survey.routine->is_kernel) {
    build_.start(end);
    build_.emit({.op = Op::exit, .immediate = Departure::reaches_the_end});
  }
  build_.start(instance.exit);
  at_ = outer;
}

// Only unoptimised code shows whether a thread leaves its kernel by a `return`. There all paths
// lead to one ret. If no statement has that ret's line to itself, the source has returns, each of
// which is a plain jump, and only the last of those jumps is the kernel's end.
bool Lowering::reaches_the_end(u32 block, u32 next) const {
  const Survey& survey = at_.instance->survey();
  if (!module_.is_unoptimised() || !survey.routine->is_kernel) return false;
  const std::span<const Statement> last = survey.block(next);
  if (last.size() != 1 || last[0].guard || operation_of(last[0]).opcode != Opcode::ret)
    return false;
  return survey.block(block).back().guard || block + 1 == next ||
         (next > 0 && survey.block(next - 1).back().line != last[0].line);
}

void Lowering::lower_block(u32 block, const std::vector<Label>& ways_in, Label end) {
  const Survey& survey = at_.instance->survey();
  if (survey.block(block).empty()) return build_.jump(at_.instance->exit);
  for (const Statement& statement : survey.block(block)) {
    begin_statement(statement);
    if (at_.operation.family != Family::jump) lower_statement();
  }
  std::vector<Label> targets;
  for (const u32 next : survey.successors[block])
    targets.push_back(reaches_the_end(block, next) ? end : ways_in[next]);
  if (at_.operation.family != Family::jump) return build_.jump(targets[0]);
  const Label next = at_.statement->guard ? targets.back() : Label();
  if (at_.statement->guard) targets.pop_back();
  // A ret that follows other statements is the kernel's only one.
  if (at_.operation.opcode == Opcode::ret && survey.routine->is_kernel &&
      module_.is_unoptimised() && survey.block(block).size() > 1 && !at_.statement->guard)
    return build_.jump(end);
  const std::size_t before = program_.code.size();
  try {
    lower_jump(targets, next);
  } catch (const NotCovered& cause) {
    program_.code.resize(before);
    give_up(cause);
    build_.emit({Op::exit});
  }
}

// `next` is where a guard that fails leads.
void Lowering::lower_jump(std::vector<Label> targets, Label next) {
  modifiers_.ignore({"uni", "idx"});
  if (!modifiers_.all_taken()) throw NotCovered();
  const Opcode opcode = at_.operation.opcode;
  if (opcode == Opcode::ret && !at_.instance->survey().routine->is_kernel)
    targets = {at_.instance->exit};
  if (at_.statement->guard) {
    const bool is_direct = targets.size() == 1 && opcode != Opcode::brx;
    const Label taken = is_direct ? targets[0] : build_.label();
    branch_on(predicate(*at_.statement->guard), taken, next);
    if (is_direct) return;
    build_.start(taken);
  }
  if (targets.empty()) return build_.emit({Op::exit});
  const Register index = opcode == Opcode::brx ? read(0, Scalar::u32) : Register();
  build_.require(
      build_.compare(kLess, Scalar::u32, index, build_.word(targets.size())),
      {FindingKind::undefined, "branches to target {}, which is past the end of its list"}, index);
  for (std::size_t i = 0; i + 1 < targets.size(); ++i) {
    const Label other = build_.label();
    build_.branch(build_.compare(kEqual, Scalar::u32, index, build_.word(i)), targets[i], other);
    build_.start(other);
  }
  build_.jump(targets.back());
}

// A negation need not be computed.
void Lowering::branch_on(Register condition, Label then, Label otherwise) {
  const Instruction* negation = producer_of(condition, Op::bit_xor);
  if (negation != nullptr && build_.known(negation->in[1]) == 1U)
    return branch_on(negation->in[0], otherwise, then);  // NOLINT(*-suspicious-call-argument)
  build_.branch(condition, then, otherwise);
}

Lowering::Subroutine Lowering::subroutine() { return {build_.label(), changeable(Scalar::u32)}; }

void Lowering::go_to(Subroutine& code) {
  build_.assign(code.return_to, build_.word(code.returns.size()));
  build_.jump(code.entry);
  build_.start(code.returns.emplace_back(build_.label()));
}

void Lowering::return_from(const Subroutine& code) {
  for (std::size_t call = 0; call < code.returns.size(); ++call) {
    const Label other = build_.label();
    build_.branch(build_.compare(kEqual, Scalar::u32, code.return_to, build_.word(call)),
                  code.returns[call], other);
    build_.start(other);
  }
  build_.emit({Op::exit});
}

}  // namespace lanewise::sim::ptx
