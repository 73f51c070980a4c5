// Functions, blocks and branches.

#include <algorithm>

#include "common/lists.hpp"
#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

constexpr std::size_t kDeepestCalls = 100;

const Source* merge_in(std::span<const Source> code) {
  const auto found = std::ranges::find_if(code, [](const Source& at) {
    return at.op == spv::OpLoopMerge || at.op == spv::OpSelectionMerge;
  });
  return found == code.end() ? nullptr : &*found;
}

bool is_terminator(Word op) {
  return (op >= spv::OpBranch && op <= spv::OpUnreachable) || op == spv::OpTerminateInvocation;
}

}  // namespace

Registers Lowering::inline_call(Id function, std::vector<Value> arguments) {
  if (frames_.size() == kDeepestCalls ||
      std::ranges::count(frames_, function, &Frame::function) > 0) {
    module_.fail("its functions call themselves");
  }
  const vulkan::Function& callee = module_.function(function);
  const Register was_uniform = check_uniform();
  Frame& frame = frames_.emplace_back(
      Frame{function, build_.place(), build_.label(), variables(callee.body[0].type)});
  std::size_t next = 0;
  for (const Source& at : callee.body) {
    if (at.op == spv::OpFunctionParameter)
      frame.values[at.result] = std::move(arguments.at(next++));
  }
  for (const Id block : order_blocks(callee, frame)) lower_block(block);

  build_.return_to(frame.call_place);
  build_.start(frame.end);
  Registers result = std::move(frame.result);
  std::erase_if(loops_, [&](const Loop& loop) { return loop.depth == frames_.size(); });
  frames_.pop_back();
  meet_again_if(was_uniform);
  return result;
}

std::vector<Id> Lowering::successors(const Source& end) const {
  if (end.op == spv::OpBranch) return {end[0]};
  if (end.op == spv::OpBranchConditional) return {end[1], end[2]};
  if (end.op != spv::OpSwitch) return {};
  const std::size_t step = shader_.type_of(end[0]).bits > 32 ? 3 : 2;
  std::vector<Id> targets;
  for (std::size_t i = 1 + step; i < end.size(); i += step) targets.push_back(end[i]);
  targets.push_back(end[1]);
  return targets;
}

// A construct's blocks come before its continue target, and that before its merge block. So lanes
// that get there early wait, since the hindmost run first.
std::vector<Id> Lowering::order_blocks(const vulkan::Function& function, Frame& frame) {
  Id first = 0;
  std::size_t start = 0;
  Place line = program_.places[frame.call_place];
  Place line_at_start;
  for (std::size_t i = 0; i < function.body.size(); ++i) {
    const Source& at = function.body[i];
    line = line_in(at).value_or(line);
    if (at.op == spv::OpLabel) std::tie(start, line_at_start) = std::pair(i, line);
    if (start != 0) add_once(blocks_on_line_[{line.file, line.line}], function.body[start].result);
    if (!is_terminator(at.op) || start == 0) continue;
    const Id id = function.body[start].result;
    frame.blocks[id] = {function.body.subspan(start + 1, i - start), line_at_start, build_.label()};
    if (first == 0) first = id;
  }

  std::vector<Id> finished;
  std::set<Id> seen;
  std::vector<std::pair<Id, bool>> stack{{first, false}};
  while (!stack.empty()) {
    const auto [id, is_done] = stack.back();
    stack.pop_back();
    if (is_done) finished.push_back(id);
    if (is_done || !seen.insert(id).second) continue;
    BasicBlock& block = frame.blocks.at(id);
    stack.emplace_back(id, true);
    for (const Id next : successors(block.code.back())) stack.emplace_back(next, false);
    const Source* merge = merge_in(block.code);
    if (merge != nullptr && merge->op == spv::OpLoopMerge) {
      stack.emplace_back((*merge)[1], false);
      block.entry = build_.label();
    }
    if (merge != nullptr) stack.emplace_back((*merge)[0], false);
  }
  frame.blocks.at(first).is_reachable = true;
  return {finished.rbegin(), finished.rend()};
}

void Lowering::lower_block(Id id) {
  Frame& frame = frames_.back();
  BasicBlock& block = frame.blocks.at(id);
  if (!loops_.empty() && loops_.back().depth == frames_.size() && loops_.back().merge == id)
    loops_.pop_back();
  if (!switches_.empty() && switches_.back().depth == frames_.size() &&
      switches_.back().merge == id)
    switches_.pop_back();
  if (!block.is_reachable) return;
  const Source* merge = merge_in(block.code);
  const auto open_construct = [&](Id meeting_place) {
    frame.blocks.at(meeting_place).uniform_flags.push_back(check_uniform());
  };
  const auto arrive = [&] {
    if (path_ == Register{}) return;
    const Register mixed =
        build_.compute(Op::multiply, Scalar::u32, {path_, build_.word(0x01000193)});
    build_.assign(path_, build_.compute(Op::add, Scalar::u32,
                                        {mixed, build_.word(block.label.number * 0x9e3779b1 + 1)}));
    for (const Register flag : std::exchange(block.uniform_flags, {})) meet_again_if(flag);
  };

  frame.block = id;
  move_to(block.line);
  build_.start(block.entry.value_or(block.label));
  arrive();
  if (block.entry) {
    open_construct((*merge)[0]);
    loops_.push_back({frames_.size(), (*merge)[0], build_.variable(Scalar::u32)});
    build_.assign(loops_.back().rounds, {});
    build_.start(block.label);
    count_round(loops_.back().rounds);
    arrive();
    open_construct((*merge)[1]);
  }
  block.is_lowered = true;
  try {
    lower_code(id, merge);
  } catch (const Unsupported& cause) {
    give_up(cause);
  }
}

void Lowering::lower_code(Id id, const Source* merge) {
  const BasicBlock& block = frames_.back().blocks.at(id);
  for (const Source& at : block.code.first(block.code.size() - 1)) lower(at);
  if (const auto line = line_in(block.code.back())) move_to(*line);
  if (merge != nullptr && !block.entry)
    frames_.back().blocks.at((*merge)[0]).uniform_flags.push_back(check_uniform());
  if (merge != nullptr && block.code.back().op == spv::OpSwitch) {
    const Register selector = build_.variable(Scalar::u32);
    build_.assign(selector, word_in(block.code.back()[0]));
    switches_.push_back({frames_.size(), (*merge)[0], selector});
  }
  end_block(id, block.code.back());
}

// The count stops, so that a loop that never ends still comes back to the same state.
void Lowering::count_round(Register rounds) {
  const Register next = build_.compute(Op::add, Scalar::u32, {rounds, build_.word(1)});
  build_.assign(rounds, build_.compute(Op::minimum, Scalar::u32, {next, build_.word(15)}));
}

// For a barrier: a number that is equal for threads that are in the same round of every loop.
Register Lowering::take_rounds() {
  Register all;
  for (const Loop& loop : loops_) {
    const Register outer = build_.compute(Op::multiply, Scalar::u32, {all, build_.word(17)});
    all = build_.variable(Scalar::u32);
    build_.assign(all, build_.compute(Op::add, Scalar::u32, {outer, loop.rounds}));
    build_.assign(loop.rounds, {});
  }
  return all;
}

// The lanes for which this is equal take part in a subgroup operation together.
Register Lowering::company() {
  program_.uses_subgroups_in_switch = program_.uses_subgroups_in_switch || !switches_.empty();
  Register key = path_;
  if (!options_.variation.splits_switches) return key;
  for (const Switch& open : switches_) {
    key = build_.compute(
        Op::add, Scalar::u32,
        {build_.compute(Op::multiply, Scalar::u32, {key, build_.word(0x01000193)}), open.selector});
  }
  return key;
}

// SPIR-V promises that flow which enters a construct uniformly leaves it uniformly.
Register Lowering::check_uniform() {
  if (path_ == Register{}) return {};
  const Register flag = build_.variable(Scalar::u32);
  const bool by_subgroup = !shader_.modes(spv::ExecutionModeSubgroupUniformControlFlowKHR).empty();
  build_.emit({Op::check_uniform,
               Scalar::u32,
               {flag},
               {path_},
               by_subgroup ? Scope::subgroup : Scope::block});
  return flag;
}

void Lowering::meet_again_if(Register was_uniform) {
  if (path_ != Register{}) build_.assign(path_, build_.select(was_uniform, {}, path_));
}

Registers& Lowering::incoming(const Source& phi) {
  const auto [place, is_new] = frames_.back().incoming.try_emplace(phi.result);
  if (is_new) place->second = variables(phi.type);
  return place->second;
}

Label Lowering::edge_to(Id id) {
  BasicBlock& block = frames_.back().blocks.at(id);
  block.is_reachable = true;
  return block.is_lowered ? block.label : block.entry.value_or(block.label);
}

void Lowering::end_block(Id id, const Source& end) {
  Frame& frame = frames_.back();
  const auto assign_all = [&](const Registers& to, Id from) {
    const Registers given = parts(from);
    for (std::size_t i = 0; i < to.size(); ++i) build_.assign(to[i], given.at(i));
  };
  for (const Id next : successors(end)) {
    for (const Source& phi : frame.blocks.at(next).code) {
      for (std::size_t i = 0; phi.op == spv::OpPhi && i < phi.size(); i += 2) {
        if (phi[i + 1] == id) assign_all(incoming(phi), phi[i]);
      }
    }
  }
  switch (end.op) {
    case spv::OpBranch: return build_.jump(edge_to(end[0]));
    case spv::OpBranchConditional: {
      const Register condition = part(end[0]);
      if (const auto known = build_.known(condition))
        return build_.jump(edge_to(end[*known != 0 ? 1 : 2]));
      return build_.branch(condition, edge_to(end[1]), edge_to(end[2]));
    }
    case spv::OpSwitch: return lower_switch(end);
    case spv::OpReturnValue: assign_all(frame.result, end[0]); [[fallthrough]];
    case spv::OpReturn:
      return frames_.size() == 1 ? build_.emit({Op::exit}) : build_.jump(frame.end);
    case spv::OpUnreachable:
      build_.emit(
          {.op = Op::trap, .immediate = build_.text("reaches code that is declared unreachable")});
      return build_.emit({Op::exit});
    default: not_covered(vulkan::name_of_opcode(end.op));
  }
}

void Lowering::lower_switch(const Source& end) {
  const Scalar selector = scalar_in(end[0]);
  const std::size_t step = bits_of(selector) > 32 ? 3 : 2;
  for (std::size_t i = 2; i < end.size(); i += step) {
    const u64 number = end[i] | (step == 3 ? u64{end[i + 1]} << 32 : 0);
    const Label next = build_.label();
    build_.branch(build_.compare(kEqual, selector, part(end[0]), build_.constant(selector, number)),
                  edge_to(end[i + step - 1]), next);
    build_.start(next);
  }
  build_.jump(edge_to(end[1]));
}

}  // namespace lanewise::sim::spirv
