#pragma once

// For exercises that run on several element types. Their references hold every value as its bits.

#include <span>
#include <string>

#include "common/data/element.hpp"
#include "common/plan/code.hpp"

namespace lanewise {

// From "u32", "f64" and so on.
ElementType type_named(const std::string& name);

// What typed.cuh and typed.glsl expect.
Defines type_defines(ElementType type);

enum class Combine { add, mul, min, max, bit_and, bit_or, bit_xor };

// As the device computes it: integers wrap, and floats round once.
u64 combine(Combine how, ElementType type, u64 a, u64 b);

// Combines lanes half a warp apart, then a quarter, and so on.
u64 butterfly(Combine how, ElementType type, std::span<const u64> lanes);

// Adds the lane 1 below, then 2 below, and so on.
void inclusive_scan(ElementType type, std::span<u64> lanes);

}  // namespace lanewise
