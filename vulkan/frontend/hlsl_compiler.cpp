#include "vulkan/frontend/hlsl_compiler.hpp"

#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <array>
#include <spirv-tools/optimizer.hpp>

#include "common/text.hpp"
#include "vulkan/frontend/hlsl_branches.hpp"

namespace lanewise::vulkan {
namespace {

[[noreturn]] void refuse_amended(const Code& code, std::string_view cause) {
  throw InputError(
      "{} has a ?:, && or ||, or a WaveActiveAllEqual, that glslang cannot give HLSL 2021's "
      "meaning; write it otherwise, or compile with dxc and name the .spv:\n{}",
      code.source.name, trimmed(cause));
}

// With the settings that compiler.cpp gives shaderc, which has started glslang.
Spirv unoptimised(const std::string& text, const Code& code, std::uint32_t vulkan_minor) {
  constexpr std::array kVersions{glslang::EShTargetSpv_1_0, glslang::EShTargetSpv_1_3,
                                 glslang::EShTargetSpv_1_5, glslang::EShTargetSpv_1_6};
  constexpr int kDialect = 100;
  const auto rules =
      static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | EShMsgReadHlsl |
                               EShMsgHlslOffsets | EShMsgHlslLegalization | EShMsgDebugInfo);
  glslang::TShader shader(EShLangCompute);
  const char* const string = text.c_str();
  const char* const name = code.source.name.c_str();
  shader.setStringsWithLengthsAndNames(&string, nullptr, &name, 1);
  shader.setEntryPoint(code.entry_point.empty() ? "main" : code.entry_point.c_str());
  shader.setAutoMapBindings(true);
  shader.setEnvInput(glslang::EShSourceHlsl, EShLangCompute, glslang::EShClientVulkan, kDialect);
  shader.setEnvClient(glslang::EShClientVulkan,
                      static_cast<glslang::EShTargetClientVersion>(glslang::EShTargetVulkan_1_0 |
                                                                   vulkan_minor << 12));
  shader.setEnvTarget(glslang::EShTargetSpv, kVersions.at(vulkan_minor));
  const TBuiltInResource resources{};  // HLSL's built-ins take nothing from them.
  if (!shader.parse(&resources, kDialect, false, rules)) refuse_amended(code, shader.getInfoLog());

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules) || !program.mapIO()) refuse_amended(code, program.getInfoLog());
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  Spirv words;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words, &options);
  return words;
}

}  // namespace

Spirv compile_amended_hlsl(const std::string& text, const Code& code, std::uint32_t vulkan_minor) {
  constexpr std::array kEnvironments{SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_2,
                                     SPV_ENV_VULKAN_1_3};
  const Spirv lazy =
      with_lazy_operands(Module(unoptimised(text, code, vulkan_minor), code.source.name));

  // glslang's HLSL is valid SPIR-V only after these passes.
  std::string cause;
  spvtools::Optimizer optimiser(kEnvironments.at(vulkan_minor));
  optimiser.SetMessageConsumer(
      [&](auto, const char*, const auto&, const char* said) { cause = said; });
  optimiser.RegisterLegalizationPasses();
  spvtools::ValidatorOptions rules;
  rules.SetBeforeHlslLegalization(true);
  rules.SetSkipBlockLayout(true);
  Spirv legal;
  if (!optimiser.Run(lazy.data(), lazy.size(), &legal, rules, false)) refuse_amended(code, cause);
  return legal;
}

}  // namespace lanewise::vulkan
