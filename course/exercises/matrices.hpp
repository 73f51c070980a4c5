#pragma once

// What the exercises on matrix units share.

#include <cstring>

#include "course/exercises/exercise.hpp"

namespace lanewise {

// Of a product's operands and of its sums, by their names in a manifest.
struct MatrixTypes {
  std::string in;
  std::string sum;

  [[nodiscard]] ElementType in_type() const { return ElementType::named(in).value(); }
  [[nodiscard]] ElementType sum_type() const { return ElementType::named(sum).value(); }
};

// Those that the device offers for these types, the largest first.
std::vector<MatrixShape> shapes_for(const Device& device, const MatrixTypes& types);

// Skips the case, naming what is missing. `shape` is as in "16x8x16", or empty for any.
[[noreturn]] void fail_without_matrices(const MatrixTypes& types, const std::string& shape = "");

// The first of `shapes_for` whose sides divide `side`. Skips the case if there is none.
MatrixShape largest_shape(const Device& device, const MatrixTypes& types, u64 side);

// What matrices.cuh or matrices.glsl needs.
Defines matrix_defines(Api api, const MatrixShape& shape);

// The bits of the nearest `type` to `value`. An integer wraps.
u64 bits_of(ElementType type, double value);

// A read-only matrix of any type, with `bits(Draw)` in each element.
template <class Bits>
void add_matrix(PlanBuilder& plan, const std::string& name, ElementType type, const Shape& shape,
                const Bits& bits) {
  const std::size_t count = shape[0] * shape[1];
  if (type.size == 1) plan.input<u8>(name, count, bits);
  if (type.size == 2) plan.input<std::uint16_t>(name, count, bits);
  if (type.size == 4) plan.input<u32>(name, count, bits);
  plan.buffer(name).type = type;
  plan.buffer(name).shape = shape;
}

// An output of any type, whose reference has `bits(Draw)` in each element.
template <class Bits>
void add_product(PlanBuilder& plan, const std::string& name, ElementType type, const Shape& shape,
                 const Bits& bits) {
  add_matrix(plan, name, type, shape, bits);
  Buffer& product = plan.buffer(name);
  product.role = Role::output;
  product.expected = std::move(product.contents);
}

// `same_bits`: whether both sides left the same bits in an output that is not held to that.
Fact same_bits_fact(const Observation& seen, std::string_view output);

// The elements of an input.
std::vector<double> numbers_of(const Buffer& buffer);

}  // namespace lanewise
