#include "vulkan/frontend/hlsl.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include "vulkan/frontend/module.hpp"

namespace lanewise::vulkan {

Spirv with_meanings_of_hlsl(Spirv words, const std::string& file) {
  const Module module(words, file);
  for (const Instruction& at : module.instructions()) {
    const auto change = [&](const Word& word, Word from, Word to) {
      if (word == from) words[&word - module.words().data()] = to;
    };
    const auto change_opcode = [&](Word from, Word to) {
      const Word size = at.words[0] & ~spv::OpCodeMask;
      change(at.words[0], size | from, size | to);
    };
    change_opcode(spv::OpFMod, spv::OpFRem);
    change_opcode(spv::OpSMod, spv::OpSRem);
    if (at.op >= spv::OpGroupNonUniformIAdd && at.op <= spv::OpGroupNonUniformFMul)
      change(at.operands[1], spv::GroupOperationInclusiveScan, spv::GroupOperationExclusiveScan);
    if (at.op != spv::OpExtInst || module.definition(at[0]).text(0) != "GLSL.std.450") continue;
    change(at.operands[1], GLSLstd450FMin, GLSLstd450NMin);
    change(at.operands[1], GLSLstd450FMax, GLSLstd450NMax);
    change(at.operands[1], GLSLstd450FClamp, GLSLstd450NClamp);
  }
  return words;
}

}  // namespace lanewise::vulkan
