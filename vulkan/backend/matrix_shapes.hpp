#pragma once

#include "common/device.hpp"
#include "vulkan/backend/api.hpp"

namespace lanewise::vulkan {

// For a device that has VK_KHR_cooperative_matrix.
std::vector<MatrixShape> matrix_shapes_of(VkPhysicalDevice device);

}  // namespace lanewise::vulkan
