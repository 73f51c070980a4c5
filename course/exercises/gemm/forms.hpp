#pragma once

// The ways to form a product. docs/gemm.md compares them.

#include "course/exercises/gemm/recipes.hpp"

namespace lanewise::exercises::gemm {

// A recipe, as one API runs it on one device.
struct Form {
  std::string file;
  Sides tile;  // a block's, or a cluster's, and the depth of one turn of its loop
  Sides unit;  // Each side must be a multiple of this. Where that is not the tile, it is given m.
  u64 threads = 0;
  Defines defines;
  u64 shared_bytes = 0;  // CUDA's dynamic shared memory
  u32 vulkan_minor = 2;
  Sides strip;  // where a and b are packed first: a warp's part of the tile, and a step
};

// Matrix units load 8-bit elements only along k.
inline bool takes_b_by_columns(const MatrixTypes& types) { return types.in_type().size == 1; }

// Skips the case if the API or the device lacks what the recipe needs.
Form make_form(const Recipe& recipe, Api api, const MatrixTypes& types, const Device& device);

}  // namespace lanewise::exercises::gemm
