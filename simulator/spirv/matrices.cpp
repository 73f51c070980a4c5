// KHR cooperative matrices. Which lane holds which element is the driver's choice, so it varies
// here with the order of the lanes.

#include <algorithm>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

constexpr u64 kLongestSide = 256;

bool lays_by_columns(const Variation& variation) { return variation.lanes != LaneOrder::by_rows; }

}  // namespace

u32 Lowering::share_of(const Type& matrix) const {
  if (matrix.scope != spv::ScopeSubgroup) not_covered("cooperative matrices of a whole workgroup");
  const u64 elements = matrix.rows * matrix.columns;
  if (matrix.rows > kLongestSide || matrix.columns > kLongestSide || elements == 0 ||
      elements % width_ != 0) {
    not_covered(fmt::format("cooperative matrices of {}x{} at {} lanes", matrix.rows,
                            matrix.columns, width_));
  }
  program_.uses_subgroups = program_.uses_matrices = true;
  return static_cast<u32>(elements / width_);
}

void Lowering::move_matrix(const Source& at, Id matrix, std::size_t layout_operand,
                           const Registers& shares) {
  const Type& shape = type(matrix);
  const u64 layout = shader_.number(at[layout_operand]);
  if (layout > 1 || at.size() < layout_operand + 2)
    not_covered("this layout of a cooperative matrix");
  Pointer start = pointer(at[0]);
  if (start.variable != 0)
    module_.fail("a cooperative matrix is moved to or from a function's variable");
  apply_operands(start.access, at, layout_operand + 2);
  fold_index(start);

  const auto apply = [&](Op op, Register a, u64 b) {
    return build_.compute(op, Scalar::u32, {a, build_.word(b)});
  };
  const Register pitch =
      apply(Op::multiply, word_in(at[layout_operand + 1]), layout_.size(start.stored));
  check_place_of_matrix(at, start, pitch,
                        (layout == 0 ? shape.columns : shape.rows) * bits_of(scalar(matrix)) / 8);
  const bool by_columns = lays_by_columns(options_.variation);
  const u64 run = by_columns ? shape.rows : shape.columns;
  start.stored = {shape.element};
  start.access.stride = 1;
  start.access.alignment = 1;
  for (u64 share = 0; share < shares.size(); ++share) {
    const Register place = apply(Op::add, build_.built_in(BuiltIn::lane), share * width_);
    Register outer = apply(Op::divide, place, run);
    Register inner = apply(Op::remainder, place, run);
    if (by_columns != (layout == 1)) std::swap(outer, inner);
    start.index = build_.compute(Op::add, Scalar::u32,
                                 {build_.compute(Op::multiply, Scalar::u32, {outer, pitch}),
                                  apply(Op::multiply, inner, bits_of(scalar(matrix)) / 8)});
    transfer(at.op == vulkan::kOpCooperativeMatrixLoad ? Op::load : Op::store, start,
             {shares[share]});
  }
}

bool Lowering::lower_matrix(const Source& at) {
  switch (at.op) {
    case vulkan::kOpCooperativeMatrixLength:
      define(at, {build_.word(share_of(type(at[0])))});
      return true;
    case vulkan::kOpCooperativeMatrixStore:
      move_matrix(at, module_.definition(at[1]).type, 2, parts(at[1]));
      return true;
    case vulkan::kOpCooperativeMatrixLoad: {
      const Registers shares = variables(at.type);
      move_matrix(at, at.type, 1, shares);
      define(at, shares);
      return true;
    }
    case vulkan::kOpCooperativeMatrixMulAdd: break;
    default: return false;
  }

  // The operand's bits say which of A, B, C and the result are signed, and whether it saturates.
  const Word flags = at.size() > 3 ? at[3] : 0;
  const auto with_sign = [&](Scalar declared, int bit) {
    return is_float(declared) ? declared : integer_type(bits_of(declared), (flags >> bit & 1) != 0);
  };
  const Type& sum = type(at.type);
  const u64 inner = shader_.type_of(at[0]).columns;
  Instruction product{.op = Op::matrix_product,
                      .type = with_sign(scalar(at.type), 3),
                      .saturates = (flags >> 4 & 1) != 0};
  for (const int operand : {0, 1, 2})
    std::ranges::copy(parts(at[operand]), std::back_inserter(product.in));
  if (product.in.size() * width_ != (sum.rows + sum.columns) * inner + sum.rows * sum.columns ||
      sum.rows * inner % width_ != 0) {
    module_.fail("cooperative matrices of different shapes are multiplied");
  }
  product.immediate = build_.product(
      {static_cast<u32>(sum.rows), static_cast<u32>(sum.columns), static_cast<u32>(inner),
       with_sign(scalar_in(at[0]), 0), with_sign(scalar_in(at[1]), 1),
       with_sign(scalar_in(at[2]), 2),
       lays_by_columns(options_.variation) ? MatrixLayout::by_columns : MatrixLayout::by_rows});
  if (is_float(product.type)) {
    program_.has_float_choices = true;
    if (floats_.approximates) product.rounding = Rounding::toward_zero;
  }
  define(at, collective(product, share_of(sum)));
  return true;
}

}  // namespace lanewise::sim::spirv
