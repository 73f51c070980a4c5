#pragma once

// What an instruction's first word says: `ld.global.v2.u32` is an opcode and its modifiers.

#include "cuda/ptx/module.hpp"
#include "simulator/program/instruction.hpp"

namespace lanewise::sim::ptx {

using cuda::ptx::Body;
using cuda::ptx::kNoVariable;
using cuda::ptx::Module;
using cuda::ptx::Operand;
using cuda::ptx::Routine;
using cuda::ptx::Statement;
using cuda::ptx::StateSpace;
using cuda::ptx::Variable;

// Thrown while an instruction is lowered, and turned into one that gives up.
struct NotCovered {
  std::string what;  // if it is not the instruction as a whole
};

// The instructions that one function lowers.
enum class Family : u8 {
  unknown,
  jump,
  call,
  trap,
  hint,
  transfer,
  atomic,
  address,
  fence,
  copy,
  mbarrier,
  texture,
  surface,
  image_query,
  matrix,
  warp,
  barrier,
  move,
  bits,
  arithmetic,  // on integers or on floats, as its type says
  integer,
  real,
  comparison,
  conversion,
};

// clang-format off
enum class Opcode : u8 {
  unknown, abs, activemask, add, addc, atom, bar, barrier, bfe, bfi, bfind, bmsk, bra, brev, brx,
  call, clz, cnot, copysign, cp, createpolicy, cvt, cvta, div, dp2a, dp4a, elect, exit, fence, fma,
  fns, function, hint, isspacep, ld, ldmatrix, logic, lop3, mad, mad24, madc, match, max, mbarrier,
  membar, min, mma, mov, mul, mul24, neg, invert, popc, prmt, rcp, red, redux, rem, ret, sad, selp,
  set, setp, shf, shfl, shift, slct, sqrt, st, stmatrix, sub, subc, surface, szext, testp, tex,
  tld4, trap, txq, vabsdiff2, vabsdiff4, vote, wmma,
};
// clang-format on

struct Operation {
  Opcode opcode = Opcode::unknown;
  Family family = Family::unknown;
  Op op = Op::copy;  // that does the work, where one does
  Immediate immediate;
};

const Operation& operation_of(const Statement& statement);

// A type as an instruction names it. `f16x2` is two of f16 in one register.
struct PackedType {
  Scalar scalar = Scalar::u32;
  u32 count = 1;
  bool is_predicate = false;

  [[nodiscard]] u32 bits() const { return bits_of(scalar) * count; }
  // What a register holds all of it as.
  [[nodiscard]] Scalar whole() const { return count == 1 ? scalar : integer_type(bits()); }
};

// Each must be taken, so that none is ignored.
class Modifiers {
 public:
  Modifiers() = default;
  explicit Modifiers(const Statement& statement);

  bool take(std::string_view word);
  // The position in `words` of the first that it has.
  std::optional<std::size_t> take_one(std::initializer_list<std::string_view> words);
  // Likewise, but throws NotCovered if it has none.
  std::size_t require_one(std::initializer_list<std::string_view> words);
  // Hints that change no result. One that ends in a colon stands for all that start so.
  void ignore(std::initializer_list<std::string_view> starts);
  // In the order written.
  std::optional<PackedType> take_any_type();
  // Likewise, but throws NotCovered if there is none left.
  PackedType take_type();
  // 1 if it is no vector.
  u32 take_vector_length();
  [[nodiscard]] bool all_taken() const { return words_.empty(); }

 private:
  std::vector<std::string_view> words_;
};

}  // namespace lanewise::sim::ptx
