#pragma once

#include "course/exercises/matrices.hpp"

namespace lanewise::exercises::gemm {

constexpr i64 kLongestSide = 1 << 16;  // Sums of that many i8 products still fit an i32.

enum class Values {
  exact,  // whole numbers whose sums are exact in any order, so `c` is held bit for bit
  dense,  // floats with every bit random, which cost more power; `c` is held to a bound
};

// Adds "a", m x k, "b", k x n, and the output "c", all by rows, and the baseline on them.
//
// Each row of a is one of a few hundred random ones, and each column of b likewise. So every
// element of c is a whole sum of k products, and yet the reference takes time that grows as n
// squared.
void add_operands(PlanBuilder& plan, const MatrixTypes& types, Values values);

}  // namespace lanewise::exercises::gemm
