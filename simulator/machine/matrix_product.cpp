// Products of matrices that are spread over a subgroup's lanes. The sums are made in doubles.

#include <algorithm>
#include <cmath>
#include <map>

#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

// The register, among those of its matrix, and the lane that hold an element.
struct Holder {
  u32 share;
  u32 lane;
};

// By rows. They are kept, since working them out takes longer than the product.
const std::vector<Holder>& holders_of(u32 rows, u32 columns, MatrixLayout layout, u32 width,
                                      u32 run, bool is_b) {
  thread_local std::map<std::tuple<u32, u32, MatrixLayout, u32, u32, bool>, std::vector<Holder>>
      all;
  std::vector<Holder>& holders = all[{rows, columns, layout, width, run, is_b}];
  const MmaFragment fragment{is_b ? columns : rows, is_b ? rows : columns, run, is_b};
  for (auto i = static_cast<u32>(holders.size()); i < rows * columns; ++i) {
    const u32 row = i / columns;
    const u32 column = i % columns;
    if (layout == MatrixLayout::as_mma) {
      const auto [share, lane] = is_b ? fragment.holder(column, row) : fragment.holder(row, column);
      holders.push_back({share, lane});
    } else {
      const u32 place = layout == MatrixLayout::by_columns ? column * rows + row : i;
      holders.push_back({place / width, place % width});
    }
  }
  return holders;
}

// Numbers of one type, side by side, in whole rows.
class Numbers {
 public:
  Numbers(Scalar type, std::size_t count)
      : type_(type),
        count_(round_up(count, std::size_t{kLongestRow})),
        size_(bits_of(type) == 64 ? 8 : 4),
        room_(count_ * size_ / sizeof(double)) {}

  [[nodiscard]] double* doubles() { return room_.data(); }

  [[nodiscard]] u64 get(std::size_t i) { return read_number(place(i), size_); }
  void set(std::size_t i, u64 bits) { write_number(place(i), size_, bits); }

  [[nodiscard]] Numbers as(Scalar to, Rounding rounding = {}, bool saturates = false) && {
    if (to == type_) return std::move(*this);
    const auto any_row = [](Scalar type) { return Register{bits_of(type) == 64 ? 3U : 2U}; };
    const Instruction conversion{.op = Op::convert,
                                 .type = to,
                                 .out = {any_row(to)},
                                 .in = {any_row(type_)},
                                 .from = type_,
                                 .rounding = rounding,
                                 .saturates = saturates};
    const RowCode code = row_code(conversion, kLongestRow);
    Numbers made(to, count_);
    for (std::size_t i = 0; i < count_; i += kLongestRow) {
      const auto* const row = reinterpret_cast<const u32*>(place(i));
      code(reinterpret_cast<u32*>(made.place(i)), row, row, row);
    }
    return made;
  }

 private:
  std::byte* place(std::size_t i) { return reinterpret_cast<std::byte*>(room_.data()) + i * size_; }

  Scalar type_;
  std::size_t count_;
  std::size_t size_;
  std::vector<double> room_;
};

struct Matrix {
  std::span<const Register> shares;
  const std::vector<Holder>& holders;

  [[nodiscard]] Numbers read(const RegisterFile& registers, Scalar type) const {
    Numbers elements(type, holders.size());
    for (std::size_t i = 0; i < holders.size(); ++i)
      elements.set(i, registers.get(shares[holders[i].share], holders[i].lane));
    return std::move(elements).as(Scalar::f64);
  }

  [[nodiscard]] Taint taint(const RegisterFile& registers, std::size_t i) const {
    return registers.taint(shares[holders[i].share], holders[i].lane);
  }
};

void add_products(const MatrixProduct& shape, const double* a, const double* b, double* sums) {
  const auto [m, n, k] = std::tuple(shape.m, shape.n, shape.k);
  // Only a product of doubles is inexact, and there NVIDIA fuses.
  if (n % 8 == 0 && shape.a != Scalar::f64) {
    widest_vector_unit().multiply(a, b, sums, m, n, k);
  } else {
    for (u32 i = 0; i < m * n; ++i) {
      for (u32 j = 0; j < k; ++j) sums[i] = std::fma(a[i / n * k + j], b[j * n + i % n], sums[i]);
    }
  }
  // Which NaN the host would give depends on its processor.
  std::replace_if(
      sums, sums + std::size_t{m} * n, [](double sum) { return std::isnan(sum); },
      std::bit_cast<double>(low_mask(63)));
}

// An undefined element of a factor leaves its mark on a row or a column. Empty if there is none.
std::vector<Taint> taints_of_sums(const RegisterFile& registers, const Step& step,
                                  const std::array<Matrix, 3>& in) {
  const Instruction& instruction = step.instruction();
  if (std::ranges::none_of(std::span(instruction.in).subspan(1),
                           [&](Register share) { return bool{registers.tainted(share)}; }))
    return {};
  const MatrixProduct& shape = step.grid.program->product_of(instruction);
  const auto mark = [&](Taint& marked, const Taint& taint) {
    if (taint.bits != 0) marked = {mask_of(instruction.type), taint.origin};
  };
  std::vector<Taint> rows(shape.m);
  std::vector<Taint> columns(shape.n);
  for (u32 i = 0; i < shape.m * shape.k; ++i) mark(rows[i / shape.k], in[0].taint(registers, i));
  for (u32 i = 0; i < shape.k * shape.n; ++i) mark(columns[i % shape.n], in[1].taint(registers, i));
  std::vector<Taint> sums(in[2].holders.size());
  for (u32 i = 0; i < sums.size(); ++i) {
    for (const Taint& taint : {rows[i / shape.n], columns[i % shape.n], in[2].taint(registers, i)})
      mark(sums[i], taint);
  }
  return sums;
}

}  // namespace

u64 multiply_matrices(RegisterFile& registers, const Step& step) {
  const Instruction& instruction = step.instruction();
  const MatrixProduct& shape = step.grid.program->product_of(instruction);
  const auto [m, n, k] = std::tuple(shape.m, shape.n, shape.k);
  const u32 width = step.grid.width;
  const auto shares = std::span(instruction.in).subspan(1);
  const u32 run = std::max(32 / bits_of(shape.a), 1U);
  const std::array in{
      Matrix{shares, holders_of(m, k, shape.layout, width, run, false)},
      Matrix{shares.subspan(m * k / width), holders_of(k, n, shape.layout, width, run, true)},
      Matrix{shares.subspan((m * k + k * n) / width),
             holders_of(m, n, shape.layout, width, 2, false)}};

  Numbers sums = in[2].read(registers, shape.c);
  add_products(shape, in[0].read(registers, shape.a).doubles(),
               in[1].read(registers, shape.b).doubles(), sums.doubles());
  if (!is_float(instruction.type)) sums = std::move(sums).as(Scalar::i64);
  sums = std::move(sums).as(instruction.type, instruction.rounding, instruction.saturates);
  const std::vector<Taint> taints = taints_of_sums(registers, step, in);

  const bool is_whole = step.lanes.count() == width;
  for (const Register out : instruction.out) registers.define(out, step.lanes);
  for (u32 i = 0; i < m * n; ++i) {
    const auto [share, lane] = in[2].holders[i];
    if (!is_whole && !step.lanes.has(lane)) continue;
    const Register out = instruction.out[share];
    registers.set(out, lane, sums.get(i));
    if (!is_whole) {
      registers.set_taint(out, lane, {mask_of(instruction.type), {step.actor(lane)}});
    } else if (!taints.empty()) {
      registers.set_taint(out, lane, taints[i]);
    }
  }
  return u64{m} * n * (k + 16);
}

}  // namespace lanewise::sim
