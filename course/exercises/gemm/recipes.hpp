#pragma once

// The forms that can be asked for by name, and which of them suit a shape.

#include "course/exercises/matrices.hpp"

namespace lanewise::exercises::gemm {

// The sides of a product: m x k times k x n.
struct Sides {
  u64 m = 0;
  u64 n = 0;
  u64 k = 0;
};

enum class Method { staged, pipelined, packed, direct, vector, thin, bulk };

struct Recipe {
  std::string name;
  Method method = Method::staged;
  u64 rows = 0;  // of a block's tile
  u64 columns = 0;
  u64 warps = 0;
  u64 depth_bytes = 64;    // of a slab
  u64 ahead = 1;           // how many slabs may be on their way at once
  Sides cluster{1, 1, 1};  // in blocks
};

// What one side runs: a recipe, with k split into that many parts.
struct Choice {
  Recipe recipe;
  u64 split = 1;
};

constexpr u64 kMostSplit = 64;

bool is_hopper(const Device& device);

// Those for these types. The ones with no size in their name have tiles of `tile` rows.
std::vector<Recipe> recipes(const MatrixTypes& types, u64 tile);
Recipe recipe_named(std::string_view name, const MatrixTypes& types, u64 tile);

// For a side that has no trial and no tuning. It runs on any device that can run the types at all.
Recipe usual_recipe(Api api, const MatrixTypes& types, u64 tile, const Device& device);

// That one, and then the others that could win.
std::vector<Choice> contenders(Api api, const MatrixTypes& types, const Sides& size, u64 tile,
                               const Device& device);

}  // namespace lanewise::exercises::gemm
