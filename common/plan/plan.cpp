#include "common/plan/plan.hpp"

#include <algorithm>

#include "common/data/record.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

bool exceeds(const Dim3& size, const Dim3& limit) {
  return size.x > limit.x || size.y > limit.y || size.z > limit.z;
}

}  // namespace

bool Buffer::is_constant() const {
  return contents && !contents->empty() &&
         std::equal(contents->begin() + static_cast<std::ptrdiff_t>(type.size), contents->end(),
                    contents->begin());
}

std::string Buffer::name_of(i64 index, std::string_view field) const {
  return image && static_cast<u64>(index) < count ? name + image->place_of(index)
                                                  : element_name(name, index, field);
}

std::size_t index_of(std::span<const Buffer> buffers, std::string_view name) {
  const auto found = std::ranges::find(buffers, name, &Buffer::name);
  if (found == buffers.end()) throw InputError("the plan has no buffer '{}'", name);
  return static_cast<std::size_t>(found - buffers.begin());
}

void require_within_limits(const Launch& launch, const Device& device) {
  if (exceeds(launch.grid, device.max_grid)) {
    throw Unsupported("a grid of {} blocks is over the device's limit of {}; use a smaller size",
                      to_string(launch.grid), to_string(device.max_grid));
  }
  if (exceeds(launch.block, device.max_block) || launch.block.volume() > device.max_block_threads) {
    throw Unsupported(
        "a block of {} threads is over the device's limit of {} ({} in all); use a smaller block",
        to_string(launch.block), to_string(device.max_block), device.max_block_threads);
  }
}

void require_within_limits(const Buffer& buffer, const Device& device) {
  if (buffer.count <= device.max_buffer_bytes / buffer.type.size) return;
  throw Unsupported(
      "buffer '{}' of {} {} elements is over the device's buffer range of {} bytes ({}); use a "
      "smaller size",
      buffer.name, buffer.count, buffer.type.name(), device.max_buffer_bytes,
      format_bytes(device.max_buffer_bytes));
}

Pass builtin_pass(const Kernel& kernel, Dim3 grid, Dim3 block, const std::vector<Argument>& args) {
  // A shader has one entry point, so its main() calls the function that KERNEL names.
  Defines shader_defines = kernel.defines;
  shader_defines["KERNEL"] = kernel.name;
  return {Launch{embedded_code("cuda/kernels/" + kernel.file + ".cu", kernel.name, kernel.defines),
                 grid, block, args},
          Launch{embedded_code("shaders/" + kernel.file + ".comp", kernel.name, shader_defines),
                 grid, block, args}};
}

}  // namespace lanewise
