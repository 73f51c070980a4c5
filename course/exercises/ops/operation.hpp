#pragma once

// One row of the table of warp operations. chain.cpp turns each into an exercise.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "course/exercises/exercise.hpp"
#include "course/exercises/typed.hpp"

namespace lanewise::ops {

// One warp at one step, with each lane's operand as its bits.
struct Warp {
  ElementType type;
  std::span<const u64> operands;
  std::span<const u32> sources;  // for a shuffle by index
  u64& counter;                  // for the atomics; kept from step to step

  [[nodiscard]] u32 width() const { return static_cast<u32>(operands.size()); }
};

using Reference = std::function<void(const Warp&, std::span<u64> results)>;

// What the operands must be like for the result to be exact, and to vary from step to step.
enum class Operands {
  any,
  summable,      // floats have few enough bits to add exactly
  factors,       // odd integers, or powers of two
  signs,         // floats are 1 or -1, since a counter adds up thousands
  mostly_ones,   // each lane can clear one bit of an AND
  mostly_zeros,  // each lane can set one bit of an OR
  true_but_one,  // one lane decides the vote
  false_but_one,
  equal_but_one,
  coin_flips,  // but one lane is always true, since GLSL has no lowest bit of an empty ballot

  eight_values,
};

enum class Counter { none, shared, global };

// One way to write the operation in GLSL: a variant.
struct Form {
  std::string name;
  std::string glsl;           // an expression of `v`
  std::string extension;      // what it needs beyond GL_KHR_shader_subgroup_basic
  std::vector<Value> types;   // if fewer than the operation's
  bool uniform_flow = false;  // the shader asks that its lanes stay together
  bool arb_votes = false;     // the header has CUDA_WARP_ARB_VOTES
};

struct Operation {
  std::string name;
  std::string intrinsic;  // as a person would look it up
  std::string cuda;       // an expression of `v`
  std::vector<Form> forms;
  std::vector<Value> types;
  Reference reference;
  std::string meaning;  // where the two APIs differ
  Operands operands = Operands::any;
  std::string combine = "a + b";
  Counter counter = Counter::none;
  bool spans_block = false;  // the reference sees the block as one warp
  i64 rounds = 64;           // fewer for a slow operation
};

std::vector<Operation> table();

Exercise exercise_of(const Operation& operation);

// `op-mma`, whose operands are a warp's matrices and not each lane's number.
Exercise matrix_product();

}  // namespace lanewise::ops
