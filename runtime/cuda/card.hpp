#pragma once

// The card that programs are told of: an H100 SXM.

#include <optional>

#include "runtime/cuda/abi.hpp"

namespace lanewise::cudart {

constexpr u64 kCardMemoryBytes = 85'017'493'504;
constexpr u32 kCardArchitecture = 90;
constexpr int kGreatestPriority = -5;
constexpr u64 kPitchAlignment = 512;

// By its number in cudaDeviceAttr.
std::optional<int> card_attribute(int attribute);

// Fills in the cudaDeviceProp of CUDA 12 or 13.
void write_properties(std::byte* properties, int major);

}  // namespace lanewise::cudart
