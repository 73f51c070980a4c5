#pragma once

// The one form that SPIR-V and PTX are lowered to. Every value is a scalar in a register of its own
// lane, and control flow is plain branches.

#include <vector>

#include "simulator/program/scalar.hpp"

namespace lanewise::sim {

// Holds 32 bits for each lane, or 64 if it is wide. A boolean is 0 or 1.
struct Register {
  u32 code = 0;  // twice its row, plus one if it is wide. Row 0 always holds zeros.

  [[nodiscard]] u32 row() const { return code / 2; }
  [[nodiscard]] bool is_wide() const { return code % 2 == 1; }
  bool operator==(const Register&) const = default;
};

using Registers = std::vector<Register>;

enum class Op : u8 {
  // Each lane computes out[0] from its own `in`. Every one is defined for all operands.
  copy,
  add,
  subtract,
  multiply,
  multiply_high,
  divide,
  remainder,  // with the sign of in[0]
  minimum,    // Of a NaN and a number, the number; -0 is less than +0.
  maximum,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,  // in[1] has 32 bits, and may be the width or more
  shift_right,
  count_ones,
  count_leading_zeros,
  reverse_bits,
  wrap_increment,  // CUDA's atomicInc and atomicDec
  wrap_decrement,
  compare,  // `detail` has the outcomes that count as true
  select,   // in[0] ? in[1] : in[2]
  convert,  // from `from`. A float becomes the nearest integer in range, and a NaN 0.
  fma,
  square_root,
  round_to_whole,
  scale,     // in[0] x 2^in[1]
  function,  // `detail` is a Function
  // in[0] + in[1] x stride, or a stray offset if in[1] is out of range; `detail` is an Access.
  offset_of,
  // in[0], which is undefined where in[1] holds. `detail` is the reason's text, and in[2], of type
  // `from`, the operand that it speaks of.
  undefined_if,

  unset,         // Every `out` is unset; `detail` is the variable's name.
  unset_memory,  // So is the lane's part of the region `detail`.
  clock,
  length,  // of the array that ends a region; `detail` is an Access to its first element

  // in[0] and in[1] give the place, as for offset_of; `detail` is an Access.
  load,
  store,   // in[2...]
  atomic,  // in[2], and for a compare-exchange in[3], which is what is expected

  // `detail` is a Sync.
  fence,
  barrier,  // in[0] is its number, and in[1] how many threads take part, or 0 for all
  // With a predicate in[2], out[0] counts the threads that have it, and out[1] those that do not.
  // With no `out`, in[2] must be equal for all threads: it tells the rounds of a loop apart.

  // The lanes whose in[0] is equal take part together. In CUDA it is their mask, and they wait.
  subgroup_barrier,
  ballot,   // of in[1], a word of 32 lanes in each `out`
  match,    // likewise, the lanes whose in[1] equals the lane's own
  shuffle,  // in[1] of the lane in[2]; undefined if that does not take part
  // Of in[1], by `combine`, over the lanes that have the same in[2]. `detail` is a Scan.
  reduce,
  matrix_product,  // `detail` is a MatrixProduct

  // Waits until the block's other threads have got as far, or have gone elsewhere. out[0] says
  // whether all of them are here with the same in[0]. If `detail` is 1, only the subgroup counts.
  check_uniform,

  print,    // `detail` is the format's text, and `in` has each value with its type before it
  give_up,  // `detail` is the text of what the simulator does not cover
  trap,     // `detail` is the reason's text

  label,  // only while a program is built
  jump,
  branch,  // to `target` if in[0], else to `other`
  exit,
};

constexpr bool is_computation(Op op) { return op <= Op::undefined_if; }
constexpr bool is_access(Op op) { return op >= Op::load && op <= Op::atomic; }
constexpr bool is_collective(Op op) {
  return op >= Op::subgroup_barrier && op <= Op::matrix_product;
}
constexpr bool ends_block(Op op) { return op >= Op::jump; }

// The outcomes of a comparison, to be joined with |.
constexpr u32 kLess = 1;
constexpr u32 kEqual = 2;
constexpr u32 kGreater = 4;
constexpr u32 kUnordered = 8;
constexpr u32 kUnequal = kLess | kGreater;

enum class Function : u8 {
  exp,
  exp2,
  log,
  log2,
  pow,
  inverse_sqrt,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  fraction_of,  // as frexp gives it
  exponent_of,  // likewise, as a float
};

enum class Scan : u8 { total, inclusive, exclusive };

// How far a quotient, a root or a function is from the true value.
enum class Accuracy : u8 {
  rounded,
  as_hardware,   // a little off, as NVIDIA's approximate instructions are
  as_permitted,  // as far off as Vulkan permits, unless the true value is representable
  never_exact,   // the same, even then
};

// Marks an offset whose index was outside its array. The array's length and the index lie below it.
constexpr u64 kStrayOffset = u64{1} << 62;

struct Instruction {
  Op op = Op::copy;
  Scalar type = Scalar::u32;
  Registers out;
  Registers in;
  u32 detail = 0;

  Scalar from = Scalar::u32;
  Op combine = Op::add;  // for a reduction or an atomic, where `copy` exchanges
  Rounding rounding = Rounding::nearest_even;
  Accuracy accuracy = Accuracy::rounded;
  bool flushes = false;    // denormal operands and results become zero
  bool saturates = false;  // a conversion stays within the finite range
  bool may_fuse = false;   // a multiply and an add that both have this may become an fma

  u32 target = 0;
  u32 other = 0;
  u32 place = 0;  // in Program::places
};

// What a computation other than offset_of gives for these operands.
u64 evaluate(const Instruction& instruction, u64 a, u64 b, u64 c);

// Its part for float arithmetic.
u64 evaluate_float(const Instruction& instruction, u64 a, u64 b, u64 c);

}  // namespace lanewise::sim
