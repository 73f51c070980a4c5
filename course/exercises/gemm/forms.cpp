#include "course/exercises/gemm/forms.hpp"

#include "common/error.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::gemm {
namespace {

constexpr u64 kBand = 8;
constexpr u64 kChunkBytes = 16;

void define(Form& form, std::initializer_list<std::pair<const char*, u64>> numbers) {
  for (const auto& [name, number] : numbers) form.defines[name] = std::to_string(number);
}

Form tiled(std::string file, Sides tile, u64 threads) {
  Form form{std::move(file), tile, tile, threads};
  define(form, {{"TILE_M", tile.m}, {"TILE_N", tile.n}, {"TILE_K", tile.k}, {"BAND", kBand}});
  return form;
}

Form plain_f32(const Recipe& recipe) {
  Form form = tiled("gemm_f32", {recipe.rows, recipe.columns, 8}, recipe.warps * kWarpLanes);
  define(form, {{"DOWN", 2}, {"ACROSS", recipe.rows * recipe.columns / (32 * form.threads)}});
  return form;
}

Form vector_form(const Recipe& recipe, Api api, const MatrixTypes& types, const Device& device) {
  const u64 bytes = types.in_type().size;
  const u64 width = api == Api::cuda ? kWarpLanes : device.subgroup_size;
  const u64 threads = device.is_cpu() ? kMostLanes : recipe.warps * kWarpLanes;
  Form form = tiled("gemm_vector",
                    {recipe.rows, recipe.columns, recipe.ahead * kChunkBytes / bytes}, threads);
  define(form, {{"BLOCK", threads},
                {"WIDTH", width},
                {"UNROLL", recipe.ahead},
                {"IN_BYTES", bytes},
                {"IS_BF16", types.in == "bf16" ? 1 : 0}});
  return form;
}

// What every form on the matrix units starts from.
struct Units {
  Api api;
  MatrixShape shape;
  u64 element_bytes;
  u64 width;

  // `across` of the warps lie side by side.
  [[nodiscard]] Form form(std::string file, Sides tile, u64 warps, u64 down, u64 across) const {
    if (tile.m % (down * shape.m) != 0 || tile.n % (across * shape.n) != 0 ||
        tile.k % shape.k != 0) {
      throw Unsupported("matrices of {} are too large for a tile of {} rows", to_string(shape),
                        tile.m);
    }
    Form made = tiled(std::move(file), tile, warps * width);
    made.defines.merge(matrix_defines(api, shape));
    define(made, {{"WARPS_M", down},
                  {"WARPS_N", across},
                  {"WIDTH", width},
                  {"B_BY_COLUMNS", takes_b_by_columns({shape.a}) ? 1 : 0}});
    return made;
  }

  // With each warp on a part of the tile.
  [[nodiscard]] Form form(std::string file, const Recipe& recipe, u64 depth_bytes) const {
    return form(std::move(file), {recipe.rows, recipe.columns, depth_bytes / element_bytes},
                recipe.warps, 2, recipe.warps / 2);
  }
};

Form staged(const Units& units, const Recipe& recipe) {
  Form form = units.form("gemm_staged", recipe, recipe.depth_bytes);
  // A fragment must start on a chunk.
  const bool is_short = std::min(units.shape.k, units.shape.n) * units.element_bytes < kChunkBytes;
  form.defines["CHUNK"] = is_short ? "uvec2" : "uvec4";
  define(form, {{"CHUNK_BYTES", is_short ? 8 : kChunkBytes}});
  return form;
}

Form thin(const Units& units, const Recipe& recipe) {
  const Sides tile{recipe.rows, recipe.columns, recipe.depth_bytes / units.element_bytes};
  if (std::min(tile.m, tile.n) * recipe.depth_bytes < units.width * kChunkBytes)
    throw Unsupported("the thin form's slabs are too small for {} lanes", units.width);
  Form form = units.form("gemm_thin", tile, recipe.warps, 1, 1);
  define(form, {{"WARPS", recipe.warps}, {"AHEAD", recipe.ahead}});
  form.unit.m = 1;
  return form;
}

// A kernel's layouts are those of PTX, on any device.
void require_nvidia_layout(const char* form, const Units& units, bool has_it) {
  const bool is_square = units.shape.m == 16 && units.shape.n == 16 && units.shape.k == 16;
  if (units.api == Api::vulkan && !(has_it && is_square && units.width == kWarpLanes))
    throw Unsupported("the {} shader is only for NVIDIA's matrices of 16x16x16", form);
}

Form packed(const Units& units, const Recipe& recipe, const Device& device) {
  require_nvidia_layout("packed", units, is_nvidia(device) || device.is_simulated());
  // Vulkan's compiler needs more registers for a step, and would spill.
  const u64 unroll = units.api == Api::cuda ? 8 : 2;
  Form form = units.form("gemm_packed", recipe, unroll * units.shape.k * units.element_bytes);
  define(form, {{"AHEAD", units.api == Api::cuda ? 2 : 1}, {"UNROLL", unroll}});
  form.strip = {recipe.rows / 2, recipe.columns / 2, units.shape.k};
  return form;
}

Form direct(const Units& units, const Recipe& recipe, const Device& device) {
  require_nvidia_layout("direct", units, is_nvidia(device));
  return units.form("gemm_direct",
                    {recipe.rows, recipe.columns, recipe.depth_bytes / units.element_bytes},
                    recipe.warps, recipe.warps, 1);
}

// As many stages as fit an SM beside `other_bytes`.
void add_stages(Form& form, u64 stage_bytes, u64 other_bytes, u64 most, const Device& device) {
  const SmLimits sm = device.sm_limits.value_or(SmLimits{});
  const u64 room = std::max<u64>(sm.shared_bytes - sm.shared_reserved, other_bytes) - other_bytes;
  const u64 stages = std::clamp<u64>(room / stage_bytes, 2, most);
  define(form, {{"STAGES", stages}});
  form.shared_bytes = stages * stage_bytes + other_bytes;
}

Form pipelined(const Units& units, const Recipe& recipe, const Device& device) {
  if (units.api == Api::vulkan) {
    if (!device.features.contains("cooperativeMatrixWorkgroupScope") &&
        !device.features.empty()) {  // CUDA alone lists none.
      throw Unsupported(
          "it needs cooperativeMatrixWorkgroupScope (VK_NV_cooperative_matrix2), which this device "
          "lacks");
    }
    // The driver overlaps its staging with the products only among the slabs of one turn.
    const u64 unroll = 8 * units.element_bytes;
    Form form = units.form("gemm_pipelined", recipe, 64);
    define(form, {{"UNROLL", unroll}});
    form.tile.k = form.unit.k *= unroll;
    form.vulkan_minor = 3;
    return form;
  }
  constexpr u64 kDepthBytes = 128;
  Form form = units.form("gemm_pipelined", recipe, kDepthBytes);
  add_stages(form, (recipe.rows + recipe.columns) * kDepthBytes, 0, 4, device);
  return form;
}

Form bulk(const Units& units, const Recipe& recipe, const Device& device) {
  if (units.api != Api::cuda || !is_hopper(device)) {
    throw Unsupported(
        "the bulk form needs CUDA and compute capability 9.0; wgmma and the bulk copy engine are "
        "not "
        "covered by the simulator");
  }
  constexpr u64 kRow = TensorBoxes::kRowBytes;
  constexpr u64 kBarrierBytes = 256;
  const u64 warps = recipe.rows / 16;  // and one that fetches
  Form form = units.form("gemm_bulk", {recipe.rows, recipe.columns, kRow / units.element_bytes},
                         warps + 1, 1, 1);
  const Sides& cluster = recipe.cluster;
  define(form, {{"CLUSTER_M", cluster.m}, {"CLUSTER_N", cluster.n}, {"CLUSTER_K", cluster.k}});
  add_stages(form, (recipe.rows + recipe.columns) * kRow, 2 * recipe.rows * kRow + kBarrierBytes,
             recipe.ahead, device);
  form.tile = {form.tile.m * cluster.m, form.tile.n * cluster.n, form.tile.k * cluster.k};
  // The copy engine checks bounds, and asks only that rows are whole chunks.
  form.unit = {1, kChunkBytes / units.element_bytes, kChunkBytes / units.element_bytes};
  return form;
}

}  // namespace

Form make_form(const Recipe& recipe, Api api, const MatrixTypes& types, const Device& device) {
  if (recipe.method == Method::vector) return vector_form(recipe, api, types, device);
  if (types.in == "f32") return plain_f32(recipe);
  Units units{api, largest_shape(device, types, 32), types.in_type().size, device.subgroup_size};
  if (api == Api::cuda) {  // A kernel has its own, whatever the device that the shader runs on.
    units.shape = {16, 16, 32 / units.element_bytes, types.in, types.in, types.sum};
    units.width = kWarpLanes;
  }
  switch (recipe.method) {
    case Method::thin: return thin(units, recipe);
    case Method::pipelined: return pipelined(units, recipe, device);
    case Method::packed: return packed(units, recipe, device);
    case Method::direct: return direct(units, recipe, device);
    case Method::bulk: return bulk(units, recipe, device);
    default: return staged(units, recipe);
  }
}

}  // namespace lanewise::exercises::gemm
