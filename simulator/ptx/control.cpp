// Basic blocks and branches.

#include <algorithm>

#include "simulator/ptx/block_order.hpp"
#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim::ptx {
namespace {

bool is_jump(const Statement& at) {
  const std::string name = at.opcode.substr(0, at.opcode.find('.'));
  return name == "bra" || name == "brx" || name == "ret" || name == "exit";
}

// The last block is empty, and returns.
std::vector<std::size_t> block_starts(const std::vector<Statement>& body) {
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 1; i <= body.size(); ++i) {
    if (i == body.size() || !body[i].label.empty() || is_jump(body[i - 1])) starts.push_back(i);
  }
  return starts;
}

}  // namespace

// The positions of the labels that a branch names.
std::vector<std::size_t> Lowering::jump_targets(const Statement& at) const {
  const std::vector<Names>& scopes = current_->routine->scopes;
  const auto look_up = [&](auto Names::*table, const std::string& name) {
    u32 scope = at.scope;
    while (scope != 0 && !(scopes[scope].*table).contains(name)) scope = scopes[scope].outer;
    return (scopes[scope].*table).at(name);
  };
  if (at.opcode.starts_with("bra")) return {look_up(&Names::labels, at.operands.at(0).name)};
  std::vector<std::size_t> targets;
  if (!at.opcode.starts_with("brx")) return targets;
  for (const std::string& label : look_up(&Names::target_lists, at.operands.at(1).name))
    targets.push_back(look_up(&Names::labels, label));
  return targets;
}

void Lowering::lower_jump(const std::vector<Label>& targets, Label next, Label exit) {
  if (at_->guard) {
    const Label taken = build_.label();
    const bool is_direct = at_->opcode.starts_with("bra");
    build_.branch(predicate(*at_->guard), is_direct ? targets[0] : taken, next);
    if (is_direct) return;
    build_.start(taken);
  }
  for (std::size_t i = 0; i + 1 < targets.size(); ++i) {
    const Label other = build_.label();
    build_.branch(build_.compare(kEqual, Scalar::u32, read(0, Scalar::u32), build_.word(i)),
                  targets[i], other);
    build_.start(other);
  }
  if (!targets.empty()) return build_.jump(targets.back());
  at_->opcode.starts_with("exit") || current_->routine == kernel_ ? build_.emit({Op::exit})
                                                                  : build_.jump(exit);
}

// Of each block of the routine at hand, given the statements at which they start.
std::vector<std::vector<u32>> Lowering::successors_of(
    const std::vector<std::size_t>& starts) const {
  const std::vector<Statement>& body = current_->routine->body;
  std::vector<std::vector<u32>> successors(starts.size());
  for (u32 block = 0; block + 1 < starts.size(); ++block) {
    const Statement& last = body[starts[block + 1] - 1];
    for (const std::size_t target : jump_targets(last)) {
      successors[block].push_back(
          static_cast<u32>(std::ranges::lower_bound(starts, target) - starts.begin()));
    }
    if (!is_jump(last) || last.guard) successors[block].push_back(block + 1);
  }
  return successors;
}

void Lowering::lower_statements(std::span<const Statement> statements) {
  for (const Statement& statement : statements) {
    at_ = &statement;
    build_.return_to(place_for(statement.line));
    if (statement.label.empty() && !is_jump(statement)) lower_statement();
  }
}

void Lowering::lower_routine(Callee& callee) {
  current_ = &callee;
  const std::vector<Statement>& body = callee.routine->body;
  const std::vector<std::size_t> starts = block_starts(body);
  const auto successors = successors_of(starts);

  std::vector<Label> labels(starts.size());
  std::vector<Label> ways_in(starts.size());  // a loop's latch, once the loop has begun
  for (std::size_t block = 0; block < starts.size(); ++block)
    ways_in[block] = labels[block] = build_.label();
  const std::vector<Placed> order = order_blocks(successors);
  std::map<u32, Label> latches;
  for (const Placed& placed : order) {
    if (placed.is_latch) latches[placed.block] = build_.label();
  }

  const Label exit = build_.label();
  build_.start(callee.entry);
  for (const auto [block, is_latch] : order) {
    build_.start(is_latch ? latches[block] : labels[block]);
    if (latches.contains(block)) ways_in[block] = latches[block];
    if (is_latch || block + 1 == starts.size()) {
      build_.jump(is_latch ? labels[block] : exit);
      continue;
    }
    lower_statements(std::span(body).subspan(starts[block], starts[block + 1] - starts[block]));
    std::vector<Label> targets;
    for (const u32 next : successors[block]) targets.push_back(ways_in[next]);
    if (at_->guard && is_jump(*at_)) targets.pop_back();
    is_jump(*at_) ? lower_jump(targets, ways_in[block + 1], exit) : build_.jump(targets[0]);
  }

  build_.start(exit);
  return_to_callers(callee);
}

void Lowering::return_to_callers(const Callee& callee) {
  for (std::size_t call = 0; call < callee.returns.size(); ++call) {
    const Label other = build_.label();
    build_.branch(build_.compare(kEqual, Scalar::u32, callee.return_to, build_.word(call)),
                  callee.returns[call], other);
    build_.start(other);
  }
  build_.emit({Op::exit});
}

}  // namespace lanewise::sim::ptx
