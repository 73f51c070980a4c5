#pragma once

#include "simulator/machine/vector_code.hpp"

namespace lanewise::sim {

// What the machine needs of a load, a store or an atomic, worked out once.
struct AccessStep {
  const Access* access = nullptr;
  Op op = Op::load;
  u32 size = 0;             // of one number
  u32 bytes = 0;            // of all that a lane moves
  bool is_uniform = false;  // Its place is a constant.
  bool is_blind = false;    // An atomic whose result nothing reads cannot wait for anything.
  bool compares = false;    // a compare-exchange

  // Its instruction's operands, so that the hot path need not look that up.
  Register base;
  Register index;
  std::span<const Register> out;
  std::span<const Register> values;  // that it stores
  u32 number = 0;                    // among the program's accesses
};

// A program, ready to run at one width. Threads may share it.
struct Executable {
  Executable(Program lowered, u32 lanes);

  std::shared_ptr<const Program> program;
  u32 width;
  std::vector<VectorStep> vector_steps;  // by pc
  std::vector<AccessStep> access_steps;  // likewise
  bool has_loops = false;
};

}  // namespace lanewise::sim
