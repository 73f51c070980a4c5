#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "vulkan/frontend/reflection.hpp"

namespace lanewise::vulkan {

// A launch's arguments, as the shader takes them.
struct BoundArguments {
  using Descriptor = std::variant<Pointer, Bytes>;  // a buffer, or the contents of a uniform block

  // For each of the interface's bindings, its one descriptor, or those of its array.
  std::vector<std::vector<Descriptor>> bindings;
  Bytes push_constants;
};

// Throws InputError, naming what disagrees, unless the launch fits the shader.
BoundArguments bind_arguments(const Launch& launch, const Interface& interface,
                              const std::function<u64(const Pointer&)>& address_of);

// Throws InputError if `binding` is a uniform block, and the `bytes` that are bound are too few.
void require_room_for_block(const Binding& binding, const Pointer& pointer, u64 bytes);

// The image that a binding of an image or a sampler is given. Throws InputError for anything else.
const Buffer& image_argument(const Binding& binding, const Pointer& pointer,
                             std::span<const Buffer> buffers);

}  // namespace lanewise::vulkan
