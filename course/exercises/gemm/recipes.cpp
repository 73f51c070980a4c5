#include "course/exercises/gemm/recipes.hpp"

#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::gemm {
namespace {

constexpr u64 kLargeTile = 128;

std::vector<Recipe> without_matrix_units(u64 tile) {
  const u64 side = std::max<u64>(tile, 64);
  return {{"staged", Method::staged, side, side, 4},
          {"staged-128x128", Method::staged, 128, 128, 4},
          {"staged-64x128", Method::staged, 64, 128, 2},
          {"vector-8x32", Method::vector, 8, 32, 16, 0, 2},
          {"vector-16x32", Method::vector, 16, 32, 16, 0, 1},
          {"vector-16x32-w8", Method::vector, 16, 32, 8, 0, 4}};
}

std::vector<Recipe> for_any_float() {
  return {{"vector", Method::vector, 1, 32, 32, 0, 1},
          {"vector-1x32-w16", Method::vector, 1, 32, 16, 0, 1},
          {"vector-1x128", Method::vector, 1, 128, 16, 0, 2},
          {"vector-4x32", Method::vector, 4, 32, 16, 0, 1}};
}

Recipe on_hopper(const char* name, u64 rows, u64 columns, Sides cluster, u64 stages = 8) {
  return {name, Method::bulk, rows, columns, 0, 0, stages, cluster};
}

std::vector<Recipe> on_matrix_units(u64 tile) {
  const u64 side = std::max<u64>(tile, 64);
  const u64 wide = tile == kLargeTile ? 2 : 1;  // which leaves each warp 64 x 64
  return {{"staged", Method::staged, tile, wide * tile, 4 * wide},
          {"pipelined", Method::pipelined, side, wide * side, 4 * wide},
          on_hopper("bulk", 128, 256, {2, 1, 1}),
          on_hopper("bulk-128x256", 128, 256, {1, 1, 1}),
          on_hopper("bulk-128x128", 128, 128, {1, 1, 1}),
          on_hopper("bulk-128x128-m2", 128, 128, {2, 1, 1}),
          on_hopper("bulk-128x128-k2", 128, 128, {1, 1, 2}),
          on_hopper("bulk-128x64-k2", 128, 64, {1, 1, 2}),
          on_hopper("bulk-64x128-k4", 64, 128, {1, 1, 4}, 4),
          on_hopper("bulk-64x64", 64, 64, {1, 1, 1})};
}

std::vector<Recipe> for_16_bits(u64 tile) {
  return {{"packed", Method::packed, tile, tile, 4},
          {"direct", Method::direct, 256, 128, 8},
          {"direct-128x64-d128", Method::direct, 128, 64, 4, 128},
          {"staged-128x256", Method::staged, 128, 256, 8},
          {"staged-128x128", Method::staged, 128, 128, 4},
          {"staged-128x128-w8", Method::staged, 128, 128, 8, 128},
          {"pipelined-128x128", Method::pipelined, 128, 128, 8},
          {"thin", Method::thin, 16, 32, 12, 64, 2},
          {"thin-w19-a1", Method::thin, 16, 32, 19, 64, 1},
          {"thin-w8-d128-a1", Method::thin, 16, 32, 8, 128, 1},
          {"thin-32x32", Method::thin, 32, 32, 16, 64, 1},
          {"thin-64x64", Method::thin, 64, 64, 8, 64, 1}};
}

u64 blocks_of(const Recipe& recipe, const Sides& size) {
  const Sides& cluster = recipe.cluster;
  return blocks_for(size.m, recipe.rows * cluster.m) * cluster.m *
         blocks_for(size.n, recipe.columns * cluster.n) * cluster.n * cluster.k;
}

// Vulkan does not always say.
u64 sms_of(const Device& device) { return device.sm_count.value_or(device.is_cpu() ? 1 : 64); }

// Leaves out what cannot win: a tile that is mostly padding, or a small one for a large product.
bool could_win(const Recipe& recipe, const Sides& size, const Device& device) {
  const u64 rows = recipe.rows * recipe.cluster.m;
  const u64 blocks = blocks_of(recipe, size);
  const u64 sms = sms_of(device);
  // A CPU driver takes minutes to compile a large tile.
  if (device.is_cpu() && recipe.rows * recipe.columns > 1024) return false;
  switch (recipe.method) {
    case Method::vector: return size.m <= 2 * rows && rows < 2 * size.m;
    case Method::thin:
      return size.m <= (rows > 16 ? 8 : 2) * rows && (rows == 16 || rows <= size.m);
    case Method::bulk: {
      const u64 per_sm = recipe.ahead <= 4 ? 2 : 1;  // A short ring leaves room for another block.
      return rows < std::max<u64>(2 * size.m, kLargeTile) &&
             (blocks <= per_sm * sms || (recipe.cluster.k == 1 && recipe.rows == kLargeTile));
    }
    default:
      return rows < std::max<u64>(2 * size.m, kLargeTile) &&
             (rows == kLargeTile || blocks <= 8 * sms);
  }
}

// Those that give each SM from half a block to a few, and leave each part some depth.
std::vector<u64> splits_for(const Recipe& recipe, const Sides& size, const Device& device) {
  constexpr u64 kLeastDepth = 128;
  const u64 blocks = blocks_of(recipe, size);
  const u64 at_once = recipe.method == Method::bulk ? 1 : recipe.method == Method::staged ? 4 : 2;
  const u64 most = std::min({kMostSplit, at_once * sms_of(device) / blocks, size.k / kLeastDepth});
  std::vector<u64> splits{1};
  for (u64 split = 2; split <= most; split *= 2) {
    if (split * blocks <= sms_of(device)) splits.pop_back();
    splits.push_back(split);
  }
  return splits;
}

}  // namespace

bool is_hopper(const Device& device) {
  return device.sm_limits && device.sm_limits->architecture == 90;
}

std::vector<Recipe> recipes(const MatrixTypes& types, u64 tile) {
  const u64 bytes = types.in_type().size;
  std::vector<Recipe> all = bytes == 4 ? without_matrix_units(tile) : on_matrix_units(tile);
  if (bytes == 2) std::ranges::move(for_16_bits(tile), std::back_inserter(all));
  if (bytes > 1) std::ranges::move(for_any_float(), std::back_inserter(all));
  return all;
}

Recipe recipe_named(std::string_view name, const MatrixTypes& types, u64 tile) {
  const std::vector<Recipe> all = recipes(types, tile);
  return *std::ranges::find(all, name, &Recipe::name);
}

Recipe usual_recipe(Api api, const MatrixTypes& types, u64 tile, const Device& device) {
  const u64 bytes = types.in_type().size;
  if (device.is_cpu() || !is_nvidia(device) || bytes == 4)
    return recipe_named("staged", types, tile);
  return recipe_named(api == Api::cuda ? "pipelined"
                      : bytes == 1     ? "staged"
                                       : "packed",
                      types, tile);
}

std::vector<Choice> contenders(Api api, const MatrixTypes& types, const Sides& size, u64 tile,
                               const Device& device) {
  std::vector<Choice> all{{usual_recipe(api, types, tile, device)}};
  for (const Recipe& recipe : recipes(types, tile)) {
    if (!could_win(recipe, size, device)) continue;
    for (const u64 split : splits_for(recipe, size, device)) {
      if (recipe.name != all.front().recipe.name || split > 1) all.push_back({recipe, split});
    }
  }
  return all;
}

}  // namespace lanewise::exercises::gemm
