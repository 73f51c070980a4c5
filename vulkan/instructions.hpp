#pragma once

#include <span>
#include <spirv_cross/spirv.hpp>
#include <vector>

#include "vulkan/compiler.hpp"

namespace lanewise::vulkan {

using Word = std::uint32_t;
using Instruction = std::span<const Word>;

constexpr std::size_t kHeaderWords = 5;

inline Word opcode(Instruction instruction) { return instruction[0] & spv::OpCodeMask; }

std::vector<Instruction> instructions(const Spirv& spirv);

}  // namespace lanewise::vulkan
