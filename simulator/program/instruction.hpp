#pragma once

// The one form that SPIR-V and PTX are lowered to. Every value is a scalar in a register of its own
// lane, and control flow is plain branches.

#include <variant>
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

// Each says what it takes as its Immediate.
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
  compare,  // takes the Outcomes that count as true
  select,   // in[0] ? in[1] : in[2]
  convert,  // from `from`. A float becomes the nearest integer in range, and a NaN 0.
  fma,
  square_root,
  round_to_whole,
  scale,     // in[0] x 2^in[1]
  function,  // takes a Function
  // in[0] + in[1] x stride, or a stray offset if in[1] is out of range. Takes an AccessId.
  offset_of,
  // in[0], which is undefined where in[1] holds. Takes the reason's TextId, and in[2], of type
  // `from`, is the operand that it speaks of.
  undefined_if,

  unset,         // Every `out` is unset. Takes the TextId of the variable's name, if it has one.
  unset_memory,  // So is the lane's part of a region. Takes an AccessId.
  clock,
  length,       // of the array that ends a region; takes the AccessId of its first element
  allocate,     // in[0] bytes of the heap
  release,      // what in[0] points at there
  query_image,  // takes an AccessId, whose ImageUse says what is asked

  // in[0] and in[1] give the place, as for offset_of. Each takes an AccessId.
  load,
  store,   // in[2...]
  atomic,  // in[2], and for a compare-exchange in[3], which is what is expected

  // Each takes a SyncId.
  fence,
  barrier,  // in[0] is its number, and in[1] how many threads take part, or 0 for all
  // With a predicate in[2], out[0] counts the threads that have it, and out[1] those that do not.
  // With no `out`, in[2] must be equal for all threads: it tells the rounds of a loop apart.

  // The lanes whose in[0] is equal take part together. In CUDA it is their mask, and they wait
  // for lanes at any instruction with the same op, type and immediate.
  subgroup_barrier,  // takes a SyncId
  ballot,            // of in[1], a word of 32 lanes in each `out`
  match,             // likewise, the lanes whose in[1] equals the lane's own
  shuffle,           // in[1] of the lane in[2]; undefined if that does not take part
  // Of in[1], by `combine`, over the lanes that have the same in[2]. Takes a Scan.
  reduce,
  matrix_product,  // takes a ProductId

  // Waits until the block's other threads have got as far, or have gone elsewhere. out[0] says
  // whether all of them are here with the same in[0]. Takes the Scope of those that count.
  check_uniform,

  // Rules of the specification. Each takes a RuleId. A breach is a finding, and the lanes go on.
  // An undefined operand breaks none.
  require,  // in[0] is not 0 in any lane. in[1], of type `from`, is what the Rule speaks of.
  require_uniform,    // in[0], of type `from`, is equal in all the lanes that are here
  require_all_lanes,  // The subgroup is full, and all of it is here.

  print,    // takes the format's TextId, and `in` has each value with its type before it
  give_up,  // takes the TextId of what the simulator does not cover
  trap,     // takes the reason's TextId

  label,  // only while a program is built
  jump,
  branch,  // to `target` if in[0], else to `other`
  exit,    // may take a Departure
};

constexpr bool is_computation(Op op) { return op <= Op::undefined_if; }
constexpr bool is_access(Op op) { return op >= Op::load && op <= Op::atomic; }
constexpr bool is_collective(Op op) {
  return op >= Op::subgroup_barrier && op <= Op::matrix_product;
}
constexpr bool is_rule(Op op) { return op >= Op::require && op <= Op::require_all_lanes; }
constexpr bool ends_block(Op op) { return op >= Op::jump; }

// A set of the outcomes of a comparison.
struct Outcomes {
  u32 bits = 0;

  explicit constexpr operator bool() const { return bits != 0; }
  constexpr Outcomes operator|(Outcomes other) const { return {bits | other.bits}; }
  constexpr Outcomes operator&(Outcomes other) const { return {bits & other.bits}; }
  constexpr Outcomes& operator|=(Outcomes other) { return *this = *this | other; }
  bool operator==(const Outcomes&) const = default;
};

constexpr Outcomes kLess{1};
constexpr Outcomes kEqual{2};
constexpr Outcomes kGreater{4};
constexpr Outcomes kUnordered{8};
constexpr Outcomes kUnequal = kLess | kGreater;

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

// Which threads something concerns, from the fewest.
enum class Scope : u8 { thread, subgroup, block, device };

// How a thread leaves a kernel. One that reaches the end has gone round any barrier that others
// still come to. An exit that does not say counts as a return.
enum class Departure : u8 { returns, reaches_the_end };

// Places in the tables of a Program.
enum class AccessId : u32 {};
enum class SyncId : u32 {};
enum class ProductId : u32 {};
enum class RuleId : u32 {};
enum class TextId : u32 {};  // The first is empty.

// The operand that is the same for every lane, and known when the code is lowered.
using Immediate = std::variant<std::monostate, Outcomes, Function, Scan, Scope, Departure, AccessId,
                               SyncId, ProductId, RuleId, TextId>;

// How far a quotient, a root or a function is from the true value.
enum class Accuracy : u8 {
  rounded,
  as_hardware,   // a little off, as NVIDIA's approximate instructions are
  as_permitted,  // as far off as Vulkan permits, unless the true value is representable
  never_exact,   // the same even then, and further where Vulkan promises less
};

// Marks an offset whose index was outside its array. The array's length and the index lie below it.
constexpr u64 kStrayOffset = u64{1} << 62;

struct Instruction {
  Op op = Op::copy;
  Scalar type = Scalar::u32;
  Registers out;
  Registers in;
  Immediate immediate;

  Scalar from = Scalar::u32;
  Op combine = Op::add;  // for a reduction or an atomic, where `copy` exchanges
  Rounding rounding = Rounding::nearest_even;
  Accuracy accuracy = Accuracy::rounded;
  bool errs_other_way = false;
  bool flushes = false;    // denormal operands and results become zero
  bool saturates = false;  // a conversion stays within the finite range
  bool may_fuse = false;   // a multiply and an add that both have this may become an fma

  u32 target = 0;
  u32 other = 0;
  u32 place = 0;  // in Program::places

  // The immediate, or if it has none of that type, the type's zero.
  template <class T>
  [[nodiscard]] T get() const {
    const T* held = std::get_if<T>(&immediate);
    return held != nullptr ? *held : T{};
  }
};

// What a computation other than offset_of gives for these operands.
u64 evaluate(const Instruction& instruction, u64 a, u64 b, u64 c);

// Its part for float arithmetic.
u64 evaluate_float(const Instruction& instruction, u64 a, u64 b, u64 c);

}  // namespace lanewise::sim
