#include "simulator/program/line_marks.hpp"

#include <map>

namespace lanewise::sim {
namespace {

bool only_jumps(Op op) {
  return op == Op::jump || op == Op::exit || op == Op::unset || op == Op::unset_memory;
}

// A constant may have reached a branch only while the code was simplified.
std::vector<bool> reachable_blocks(const std::vector<BasicBlock>& blocks, const Program& program) {
  std::map<u32, u64> constants{{0, 0}};  // by row
  for (const auto& [held, bits] : program.constants) constants[held.row()] = bits;

  std::vector<bool> is_reached(blocks.size());
  for (std::vector<u32> waiting{0}; !waiting.empty();) {
    const u32 number = waiting.back();
    waiting.pop_back();
    if (is_reached[number]) continue;
    is_reached[number] = true;
    const Instruction& end = blocks[number].back();
    if (end.op == Op::jump) waiting.push_back(end.target);
    if (end.op != Op::branch) continue;
    const auto known = constants.find(end.in[0].row());
    if (known == constants.end() || known->second != 0) waiting.push_back(end.target);
    if (known == constants.end() || known->second == 0) waiting.push_back(end.other);
  }
  return is_reached;
}

}  // namespace

LineMarker::LineMarker(const std::vector<BasicBlock>& blocks) {
  for (const BasicBlock& block : blocks) {
    std::vector<LineMark>& marks = by_block_.emplace_back();
    for (const Instruction& instruction : block) {
      if (marks.empty() || marks.back().place != instruction.place)
        marks.push_back({.place = instruction.place, .is_jump = true});
      marks.back().is_jump &= only_jumps(instruction.op);
    }
  }
}

std::vector<LineMark> LineMarker::marks(const std::vector<BasicBlock>& blocks,
                                        const Program& program) const {
  const std::vector<bool> is_reached = reachable_blocks(blocks, program);
  std::vector<LineMark> all;
  u32 pc = 0;
  for (std::size_t number = 0; number < blocks.size(); ++number) {
    for (const LineMark& mark : by_block_[number]) {
      if (is_reached[number] && program.places[mark.place].line != 0)
        all.push_back({pc, mark.place, mark.is_jump});
    }
    pc += static_cast<u32>(blocks[number].size());
  }
  return all;
}

}  // namespace lanewise::sim
