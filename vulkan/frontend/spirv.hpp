#pragma once

// SPIR-V's numbers. Debian 12's header stops in early 2023, so those given since stand here.

#include <cstdint>
#include <spirv/unified1/spirv.hpp>
#include <vector>

namespace lanewise::vulkan {

using Word = std::uint32_t;
using Id = Word;
using Spirv = std::vector<Word>;

constexpr std::size_t kHeaderWords = 5;

constexpr Word kOpUntypedVariable = 4418;
constexpr Word kOpFma = 4427;
constexpr Word kOpExtInstWithForwardRefs = 4433;
constexpr Word kOpTypeCooperativeMatrix = 4456;
constexpr Word kOpCooperativeMatrixLoad = 4457;
constexpr Word kOpCooperativeMatrixStore = 4458;
constexpr Word kOpCooperativeMatrixMulAdd = 4459;
constexpr Word kOpCooperativeMatrixLength = 4460;
constexpr Word kOpConstantCompositeReplicate = 4461;
constexpr Word kOpSpecConstantCompositeReplicate = 4462;
constexpr Word kOpCompositeConstructReplicate = 4463;
constexpr Word kOpQuadAll = 5110;
constexpr Word kOpQuadAny = 5111;
constexpr Word kOpTypeLongVector = 5288;  // and NVIDIA's cooperative vector

constexpr Word kLanguageSlang = 11;

constexpr Word kModeMaximallyReconverges = 6023;
constexpr Word kModeFastMathDefault = 6028;
constexpr Word kDecorationSaturatedToLargestFloat8 = 4216;

// The last operand of OpTypeFloat, if it is not IEEE 754's.
constexpr Word kEncodingBfloat16 = 0;
constexpr Word kEncodingE4m3 = 4214;
constexpr Word kEncodingE5m2 = 4215;

}  // namespace lanewise::vulkan
