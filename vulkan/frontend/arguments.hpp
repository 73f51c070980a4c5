#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "vulkan/frontend/reflection.hpp"

namespace lanewise::vulkan {

// A launch's arguments, as the shader takes them.
struct BoundArguments {
  // For each of the interface's bindings, a buffer or the contents of a uniform block.
  std::vector<std::variant<Pointer, Bytes>> bindings;
  Bytes push_constants;
};

// Throws InputError, naming what disagrees, unless the launch fits the shader.
BoundArguments bind_arguments(const Launch& launch, const Interface& interface,
                              const std::function<u64(const Pointer&)>& address_of);

// Throws InputError if `binding` is a uniform block, and the `bytes` that are bound are too few.
void require_room_for_block(const Binding& binding, const Pointer& pointer, u64 bytes);

}  // namespace lanewise::vulkan
