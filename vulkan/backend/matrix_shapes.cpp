#include "vulkan/backend/matrix_shapes.hpp"

#include "common/lists.hpp"

namespace lanewise::vulkan {

#ifdef VK_KHR_cooperative_matrix

namespace {

std::string component_name(VkComponentTypeKHR type) {
  constexpr std::array kCore{"f16", "f32", "f64", "i8",  "i16", "i32",
                             "i64", "u8",  "u16", "u32", "u64"};
  switch (const auto number = static_cast<std::size_t>(type)) {
    case 1000141000: return "bf16";  // By number, since some headers have only the core's names.
    case 1000491002: return "f8e4m3";
    case 1000491003: return "f8e5m2";
    default: return number < kCore.size() ? kCore.at(number) : "";
  }
}

}  // namespace

std::vector<MatrixShape> matrix_shapes_of(VkPhysicalDevice device) {
  // Debian's volk is older than this call.
  const auto get =
      reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(vkGetInstanceProcAddr(
          volkGetLoadedInstance(), "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  std::vector<MatrixShape> shapes;
  for (const auto& offered : enumerate<VkCooperativeMatrixPropertiesKHR>(
           [&](auto*count, auto*items) { LANEWISE_VK(get(device, count, items)); },
           {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR})) {
    const MatrixShape shape{offered.MSize,
                            offered.NSize,
                            offered.KSize,
                            component_name(offered.AType),
                            component_name(offered.BType),
                            component_name(offered.ResultType)};
    if (offered.scope == VK_SCOPE_SUBGROUP_KHR && !shape.a.empty()) add_once(shapes, shape);
  }
  return shapes;
}

#else

std::vector<MatrixShape> matrix_shapes_of(VkPhysicalDevice /*device*/) { return {}; }

#endif

}  // namespace lanewise::vulkan
