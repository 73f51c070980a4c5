#include "simulator/machine/definedness.hpp"
#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

// One matrix of a product, gathered from the lanes.
class Matrix {
 public:
  Matrix(const Step& step, u32 rows, u32 columns, std::span<const Register> shares,
         MmaFragment fragment)
      : rows_(rows),
        columns_(columns),
        width_(step.grid.width),
        layout_(step.grid.program->product_of(step.instruction()).layout),
        fragment_(fragment),
        shares_(shares) {}

  [[nodiscard]] std::pair<Register, u32> holder(u32 row, u32 column) const {
    if (layout_ == MatrixLayout::as_mma) {
      const auto [share, lane] =
          fragment_.is_b ? fragment_.holder(column, row) : fragment_.holder(row, column);
      return {shares_[share], lane};
    }
    const u32 place =
        layout_ == MatrixLayout::by_columns ? column * rows_ + row : row * columns_ + column;
    return {shares_[place / width_], place % width_};
  }

  // By rows. An undefined element leaves its mark on its row and its column.
  std::vector<double> read(const RegisterFile& registers, Scalar type) {
    std::vector<double> values;
    row_taints.resize(rows_);
    column_taints.resize(columns_);
    for (u32 i = 0; i < rows_ * columns_; ++i) {
      const auto [held, lane] = holder(i / columns_, i % columns_);
      values.push_back(to_double(type, registers.get(held, lane)));
      if (registers.tainted(held).has(lane))
        row_taints[i / columns_] = column_taints[i % columns_] = registers.taint(held, lane);
    }
    return values;
  }

  std::vector<Taint> row_taints;
  std::vector<Taint> column_taints;

 private:
  u32 rows_;
  u32 columns_;
  u32 width_;
  MatrixLayout layout_;
  MmaFragment fragment_;
  std::span<const Register> shares_;
};

}  // namespace

u64 multiply_matrices(RegisterFile& registers, const Step& step) {
  const Instruction& instruction = step.instruction();
  const auto& [m, n, k, a_type, b_type, c_type, layout] =
      step.grid.program->product_of(instruction);
  const u32 width = step.grid.width;
  const auto shares = std::span(instruction.in).subspan(1);
  const u32 run = std::max(32 / bits_of(a_type), 1U);
  Matrix a(step, m, k, shares, {m, k, run});
  Matrix b(step, k, n, shares.subspan(m * k / width), {n, k, run, true});
  const Matrix c(step, m, n, shares.subspan((m * k + k * n) / width), {m, n, 2});
  const Matrix result(step, m, n, instruction.out, {m, n, 2});
  const std::vector<double> left = a.read(registers, a_type);
  const std::vector<double> right = b.read(registers, b_type);

  std::vector<Operand> sums(std::size_t{m} * n);
  const Instruction narrow{.op = Op::convert,
                           .type = instruction.type,
                           .from = is_float(instruction.type) ? Scalar::f64 : Scalar::i64,
                           .rounding = instruction.rounding,
                           .saturates = instruction.saturates};
  for (u32 i = 0; i < m * n; ++i) {
    const auto [held, lane] = c.holder(i / n, i % n);
    double sum = to_double(c_type, registers.get(held, lane));
    for (u32 j = 0; j < k; ++j) sum += left[i / n * k + j] * right[j * n + i % n];
    sums[i].value = evaluate(narrow,
                             is_float(instruction.type) ? std::bit_cast<u64>(sum)
                                                        : static_cast<u64>(static_cast<i64>(sum)),
                             0, 0);
    for (const Taint& taint :
         {a.row_taints[i / n], b.column_taints[i % n], registers.taint(held, lane)}) {
      if (taint.bits != 0) sums[i].taint = {mask_of(instruction.type), taint.origin};
    }
  }
  for (u32 i = 0; i < m * n; ++i) {
    const auto [held, lane] = result.holder(i / n, i % n);
    if (!step.lanes.has(lane)) continue;
    registers.set(held, lane, sums[i].value);
    registers.set_taint(held, lane,
                        step.lanes.count() == width
                            ? sums[i].taint
                            : Taint{mask_of(instruction.type), {step.actor(lane)}});
  }
  return u64{m} * n * (4 * k + 128);
}

}  // namespace lanewise::sim
