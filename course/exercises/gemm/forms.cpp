#include "course/exercises/gemm/forms.hpp"

#include "common/error.hpp"
#include "course/exercises/primitives.hpp"

namespace lanewise::exercises::gemm {
namespace {

constexpr u64 kLargeTile = 128;
constexpr u64 kBand = 8;

void define(Form& form, std::initializer_list<std::pair<const char*, u64>> numbers) {
  for (const auto& [name, number] : numbers) form.defines[name] = std::to_string(number);
}

Form tiled(std::string file, Sides tile) {
  Form form{std::move(file), tile};
  define(form, {{"TILE_M", tile.m}, {"TILE_N", tile.n}, {"TILE_K", tile.k}, {"BAND", kBand}});
  return form;
}

Form plain_f32(u64 tile) {
  const u64 side = std::max<u64>(tile, 64);
  Form form = tiled("gemm_f32", {side, side, 8});
  const u64 across = tile == kLargeTile ? 4 : 1;
  define(form, {{"DOWN", 2}, {"ACROSS", across}});
  form.threads = side * side / (32 * across);
  return form;
}

// What every form on the matrix units starts from.
struct Units {
  Api api;
  MatrixShape shape;
  u64 element_bytes;
  u64 width;

  [[nodiscard]] Form form(std::string file, Sides tile, u64 warps_across) const {
    constexpr u64 kWarpsDown = 2;
    if (tile.m % (kWarpsDown * shape.m) != 0 || tile.n % (warps_across * shape.n) != 0 ||
        tile.k % shape.k != 0) {
      throw Unsupported("matrices of {} are too large for a tile of {} rows", to_string(shape),
                        tile.m);
    }
    Form made = tiled(std::move(file), tile);
    made.threads = kWarpsDown * warps_across * width;
    made.defines.merge(matrix_defines(api, shape));
    define(made, {{"WARPS_M", kWarpsDown},
                  {"WARPS_N", warps_across},
                  {"WIDTH", width},
                  {"B_BY_COLUMNS", takes_b_by_columns({shape.a}) ? 1 : 0}});
    return made;
  }

  // The large tile is twice as wide as it is high, which leaves each warp 64 x 64.
  [[nodiscard]] Form slabs(std::string file, u64 tile, u64 depth_bytes) const {
    const u64 wide = tile == kLargeTile ? 2 : 1;
    return form(std::move(file), {tile, wide * tile, depth_bytes / element_bytes}, 2 * wide);
  }
};

Form staged(const Units& units, u64 tile) {
  Form form = units.slabs("gemm_staged", tile, 64);
  // A fragment must start on a chunk.
  const bool is_short = std::min(units.shape.k, units.shape.n) * units.element_bytes < 16;
  form.defines["CHUNK"] = is_short ? "uvec2" : "uvec4";
  define(form, {{"CHUNK_BYTES", is_short ? 8 : 16}});
  return form;
}

Form packed(const Units& units, u64 tile, const Device& device) {
  if (!is_nvidia(device) || units.shape.m != 16 || units.shape.n != 16 || units.shape.k != 16)
    throw Unsupported("the packed form is only for NVIDIA's matrices of 16x16x16");
  // Vulkan's compiler needs more registers for a step, and would spill.
  const u64 unroll = units.api == Api::cuda ? 8 : 2;
  Form form = units.form("gemm_packed", {tile, tile, unroll * units.shape.k}, 2);
  define(form, {{"AHEAD", units.api == Api::cuda ? 2 : 1}, {"UNROLL", unroll}});
  form.strip = {tile / 2, tile / 2, units.shape.k};
  return form;
}

Form pipelined(const Units& units, u64 tile, const Device& device) {
  tile = std::max<u64>(tile, 64);
  if (units.api == Api::vulkan) {
    if (!device.features.contains("cooperativeMatrixWorkgroupScope") &&
        !device.features.empty()) {  // CUDA alone lists none.
      throw Unsupported(
          "it needs cooperativeMatrixWorkgroupScope (VK_NV_cooperative_matrix2), which this device "
          "lacks");
    }
    // The driver overlaps its staging with the products only among the slabs of one turn.
    const u64 unroll = 8 * units.element_bytes;
    Form form = units.slabs("gemm_pipelined", tile, 64);
    define(form, {{"UNROLL", unroll}});
    form.unit.k *= unroll;
    form.vulkan_minor = 3;
    return form;
  }
  constexpr u64 kDepthBytes = 128;
  Form form = units.slabs("gemm_pipelined", tile, kDepthBytes);
  const u64 stage = (form.unit.m + form.unit.n) * kDepthBytes;
  const SmLimits sm = device.sm_limits.value_or(SmLimits{});
  const u64 stages = std::clamp<u64>((sm.shared_bytes - sm.shared_reserved) / stage, 2, 4);
  define(form, {{"STAGES", stages}});
  form.shared_bytes = stages * stage;
  return form;
}

}  // namespace

std::vector<std::string> form_names(const MatrixTypes& types) {
  if (types.in == "f32") return {};
  if (takes_b_by_columns(types)) return {"staged", "pipelined"};
  return {"staged", "pipelined", "packed"};
}

std::string usual_form(Api api, const MatrixTypes& types, const Device& device) {
  if (device.is_cpu() || !is_nvidia(device)) return "staged";
  if (api == Api::cuda) return "pipelined";
  return takes_b_by_columns(types) ? "staged" : "packed";
}

Form make_form(const std::string& name, Api api, const MatrixTypes& types, u64 tile,
               const Device& device) {
  if (types.in == "f32") return plain_f32(tile);
  Units units{api, largest_shape(device, types, 32), types.in_type().size, device.subgroup_size};
  if (api == Api::cuda) {  // A kernel has its own, whatever the device that the shader runs on.
    units.shape = {16, 16, 32 / units.element_bytes, types.in, types.in, types.sum};
    units.width = 32;
  }
  if (name == "packed") return packed(units, tile, device);
  return name == "staged" ? staged(units, tile) : pipelined(units, tile, device);
}

}  // namespace lanewise::exercises::gemm
