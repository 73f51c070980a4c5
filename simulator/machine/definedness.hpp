#pragma once

#include "simulator/machine/events.hpp"
#include "simulator/machine/vector_code.hpp"

namespace lanewise::sim {

struct Operand {
  u64 value = 0;
  Taint taint;
};

// Which bits of a computation's result depend on undefined bits of its operands. A bit that is
// masked away, shifted out or not selected leaves no trace. `op` may be an atomic's.
Taint taint_of(Op op, const Instruction& instruction, const std::array<Operand, 3>& in);

// Runs a computation, whatever is undefined among its operands or in its result.
void compute_slowly(RegisterFile& registers, const Step& step, const VectorStep& vector);

}  // namespace lanewise::sim
