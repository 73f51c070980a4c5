// What SPV_KHR_cooperative_matrix and Vulkan's valid usage ask of a shader that has matrices.

#include <algorithm>
#include <bit>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

// Those that only move a value are left out: an optimiser makes them of a lane's use of its own
// elements, which needs no other lane.
bool works_on_a_whole_matrix(Word op) {
  return (op >= spv::OpConvertFToU && op <= spv::OpMatrixTimesScalar) ||
         op == spv::OpCompositeConstruct || op == vulkan::kOpCooperativeMatrixLoad ||
         op == vulkan::kOpCooperativeMatrixStore || op == vulkan::kOpCooperativeMatrixMulAdd;
}

Rule same_in_all_lanes(const std::string& deed) {
  return {FindingKind::undefined, deed, "All the lanes of a subgroup must give the same one."};
}

}  // namespace

bool Lowering::needs_whole_subgroup(const Source& at) const {
  if (!works_on_a_whole_matrix(at.op)) return false;
  const Type& matrix =
      at.op == vulkan::kOpCooperativeMatrixStore ? shader_.type_of(at[1]) : type(at.type);
  return matrix.kind == Type::Kind::cooperative_matrix && matrix.scope == spv::ScopeSubgroup;
}

// It holds whether or not a thread gets to the matrix.
void Lowering::check_block_for_matrices() {
  const Dim3 block = shader_.local_size();
  if (block.x % width_ == 0) return;
  for (const vulkan::Function* function : shader_.functions()) {
    Place place;
    for (const Source& at : function->body) {
      place = line_in(at).value_or(place);
      if (!needs_whole_subgroup(at)) continue;
      build_.at(place);
      build_.require(
          {},
          {FindingKind::over_limit,
           fmt::format("has cooperative matrices, and the block's x, {}, is not a multiple of "
                       "the subgroup's {} lanes",
                       block.x, width_),
           "Vulkan refuses such a pipeline (VUID-VkPipelineShaderStageCreateInfo-module-08987). "
           "Change the block, or require a subgroup size."});
      program_.uses_subgroups = true;
      if (block.volume() % width_ != 0) build_.emit({Op::exit});
      return;
    }
  }
}

void Lowering::check_use_of_matrix(const Source& at) {
  if (!needs_whole_subgroup(at)) return;
  const char* const verb = at.op == vulkan::kOpCooperativeMatrixLoad     ? "loads a matrix"
                           : at.op == vulkan::kOpCooperativeMatrixStore  ? "stores a matrix"
                           : at.op == vulkan::kOpCooperativeMatrixMulAdd ? "multiplies matrices"
                                                                         : "computes a matrix";
  build_.require_all_lanes({FindingKind::undefined, verb, "Keep every lane active there."});
  const auto is_uniform = [&](Id scalar_value, const std::string& deed) {
    build_.require_uniform(part(scalar_value), scalar_in(scalar_value), same_in_all_lanes(deed));
  };
  if (at.op == spv::OpCompositeConstruct) is_uniform(at[0], "fills a matrix with a number");
  if (at.op == spv::OpMatrixTimesScalar) is_uniform(at[1], "multiplies a matrix by a number");
}

// `pitch` is the stride in bytes, and `line` the size of a row or a column that lies in one piece.
void Lowering::check_place_of_matrix(const Source& at, const Pointer& start, Register pitch,
                                     u64 line) {
  const bool stores = at.op == vulkan::kOpCooperativeMatrixStore;
  const std::string moves = stores ? "stores a matrix" : "loads a matrix";
  const Register base = start.base.is_wide() ? start.base : build_.constant(Scalar::u64, 0);
  build_.require_uniform(base, Scalar::u64, same_in_all_lanes(moves + " at an index"));
  build_.require_uniform(pitch, Scalar::u32, same_in_all_lanes(moves + " with a stride"));
  if (stores) {
    build_.require(build_.compare(kUnequal, Scalar::u32, pitch, {}),
                   {FindingKind::undefined, "stores a matrix with a stride of 0",
                    "Only a load may have that."});
  }

  // VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986
  const u64 alignment = std::min<u64>(16, u64{1} << std::countr_zero(line));
  const auto check_alignment = [&](Register bytes, const char* what, const char* cure) {
    const Register excess = build_.both(bytes, build_.word(alignment - 1));
    build_.require(build_.compare(kEqual, Scalar::u32, excess, {}),
                   {FindingKind::out_of_bounds,
                    fmt::format("{} whose {} is misaligned: {{}} bytes past a multiple of {}",
                                moves, what, alignment),
                    cure},
                   excess);
  };
  // An index that is outside its array is reported as that.
  const Register place = build_.compute(Op::add, Scalar::u64,
                                        {base, build_.constant(Scalar::u64, start.access.offset)});
  const Register has_strayed = start.access.region == kNone
                                   ? Register{}
                                   : build_.compare(kGreater | kEqual, Scalar::u64, base,
                                                    build_.constant(Scalar::u64, kStrayOffset));
  check_alignment(build_.select(has_strayed, {}, build_.convert(Scalar::u32, Scalar::u64, place)),
                  "start", "Start it at an aligned element.");
  check_alignment(pitch, "stride", "Pad its rows or columns.");
}

}  // namespace lanewise::sim::spirv
