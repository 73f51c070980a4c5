#pragma once

#include "course/exercises/gemm/recipes.hpp"

namespace lanewise::exercises::gemm {

// Adds the operands by calling `add_operands`, and then the passes that form "c" from "a" and "b":
// any padding and packing, the product, and any sum of its parts.
void add_passes(PlanBuilder& plan, const MatrixTypes& types, const PerApi<Choice>& choices,
                const std::function<void()>& add_operands);

}  // namespace lanewise::exercises::gemm
