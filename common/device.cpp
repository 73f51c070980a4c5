#include "common/device.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lanewise {
namespace {

Dim3 smaller(const Dim3& a, const Dim3& b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

}  // namespace

std::string to_string(const Dim3& size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

std::string to_string(const MatrixShape& shape) {
  return fmt::format("{}x{}x{} of {} and {} into {}", shape.m, shape.n, shape.k, shape.a, shape.b,
                     shape.sum);
}

std::vector<MatrixShape> mma_sync_shapes() {
  std::vector<MatrixShape> shapes;
  const auto add = [&](std::uint64_t k, const char* in, const char* sum) {
    shapes.insert(shapes.end(),
                  {{16, 16, k, in, in, sum}, {16, 8, k, in, in, sum}, {16, 8, k / 2, in, in, sum}});
  };
  add(16, "f16", "f32");
  add(16, "f16", "f16");
  add(16, "bf16", "f32");
  add(32, "i8", "i32");
  add(32, "u8", "u32");
  return shapes;
}

Device shared_view(const Device& cuda, const Device& vulkan) {
  Device both = vulkan;
  both.memory_bytes = std::min(cuda.memory_bytes, vulkan.memory_bytes);
  both.max_buffer_bytes = std::min(cuda.max_buffer_bytes, vulkan.max_buffer_bytes);
  both.max_shared_bytes = std::min(cuda.max_shared_bytes, vulkan.max_shared_bytes);
  both.max_block_threads = std::min(cuda.max_block_threads, vulkan.max_block_threads);
  both.max_block = smaller(cuda.max_block, vulkan.max_block);
  both.max_grid = smaller(cuda.max_grid, vulkan.max_grid);
  both.sm_count = cuda.sm_count;
  both.l2_bytes = cuda.l2_bytes;
  both.sm_limits = cuda.sm_limits;
  std::erase_if(both.matrix_shapes, [&](const MatrixShape& shape) {
    return std::ranges::count(cuda.matrix_shapes, shape) == 0;
  });
  return both;
}

std::string format_uuid(const std::array<std::uint8_t, 16>& bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", bytes.at(i));
  }
  return text;
}

}  // namespace lanewise
