#include "simulator/machine/executable.hpp"

#include <algorithm>
#include <set>

namespace lanewise::sim {
namespace {

// Whether some path from just after `pc` reads `value` before it writes it.
bool is_read_after(const Program& program, u32 pc, Register value) {
  std::set<u32> seen;
  std::vector<u32> starts{pc + 1};
  while (!starts.empty()) {
    u32 at = starts.back();
    starts.pop_back();
    for (const bool is_new = seen.insert(at).second; is_new && at < program.code.size(); ++at) {
      const Instruction& instruction = program.code[at];
      if (std::ranges::count(instruction.in, value) > 0) return true;
      if (instruction.op == Op::jump || instruction.op == Op::branch)
        starts.push_back(instruction.target);
      if (instruction.op == Op::branch) starts.push_back(instruction.other);
      if (ends_block(instruction.op) || std::ranges::count(instruction.out, value) > 0) break;
    }
  }
  return false;
}

AccessStep access_step(const Program& program, u32 pc, u32 number) {
  const Instruction& at = program.code[pc];
  if (!is_access(at.op)) return {};
  const u32 size = bits_of(at.type) / 8;
  const std::size_t parts = at.op == Op::store ? at.in.size() - 2 : at.out.size();
  const bool compares = at.op == Op::atomic && at.in.size() > 3;
  return {.access = &program.access_of(at),
          .op = at.op,
          .size = size,
          .bytes = size * static_cast<u32>(parts),
          .is_uniform = at.in[0].row() == 0 && at.in[1].row() == 0,
          .is_blind = at.op == Op::atomic && !compares && !is_read_after(program, pc, at.out[0]),
          .compares = compares,
          .base = at.in[0],
          .index = at.in[1],
          .out = at.out,
          .values = std::span(at.in).subspan(2),
          .number = number};
}

}  // namespace

Executable::Executable(Program lowered, u32 lanes)
    : program(std::make_shared<Program>(std::move(lowered))), width(lanes) {
  u32 accesses = 0;
  for (u32 pc = 0; pc < program->code.size(); ++pc) {
    const Instruction& at = program->code[pc];
    vector_steps.push_back(vector_step(at, *program, width));
    access_steps.push_back(access_step(*program, pc, accesses));
    accesses += is_access(at.op) ? 1 : 0;
    has_loops = has_loops || (at.op == Op::jump && at.target <= pc) ||
                (at.op == Op::branch && std::min(at.target, at.other) <= pc);
  }
}

}  // namespace lanewise::sim
