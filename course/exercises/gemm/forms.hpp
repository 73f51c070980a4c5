#pragma once

// The ways to form a product of whole tiles. docs/gemm.md compares them.

#include "course/exercises/matrices.hpp"

namespace lanewise::exercises::gemm {

// The sides of a product: m x k times k x n.
struct Sides {
  u64 m = 0;
  u64 n = 0;
  u64 k = 0;
};

// One form, as one API runs it.
struct Form {
  std::string file;
  Sides unit;  // a block's tile, and the depth of one turn of its loop
  u64 threads = 0;
  Defines defines;
  u64 shared_bytes = 0;  // CUDA's dynamic shared memory
  u32 vulkan_minor = 2;
  Sides strip;  // where a and b are packed first: a warp's part of the tile, and a step
};

// Matrix units load 8-bit elements only along k.
inline bool takes_b_by_columns(const MatrixTypes& types) { return types.in_type().size == 1; }

// The names of those that suit these types; f32 has one, and no name.
std::vector<std::string> form_names(const MatrixTypes& types);

// For a case that is not timed, and so has no trial: the one that wins on an H200, where it can
// run.
std::string usual_form(Api api, const MatrixTypes& types, const Device& device);

// With tiles of `tile` rows: 32, 64 or 128. Skips the case if the device lacks what the form needs.
Form make_form(const std::string& name, Api api, const MatrixTypes& types, u64 tile,
               const Device& device);

}  // namespace lanewise::exercises::gemm
