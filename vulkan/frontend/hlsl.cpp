#include "vulkan/frontend/hlsl.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include "vulkan/frontend/rewriter.hpp"

namespace lanewise::vulkan {
namespace {

// In each component of the type.
Id filled_with(Word number, Id type, const Module& module, Rewriter& made) {
  const Instruction& declared = module.definition(type);
  if (declared.op == spv::OpTypeVector) {
    return made.add_constant(
        spv::OpConstantComposite, type,
        std::vector(declared[1], filled_with(number, declared[0], module, made)));
  }
  std::vector<Word> words{number};
  if (declared[0] > 32) words.push_back(0);
  return made.add_constant(spv::OpConstant, type, words);
}

Spirv with_masked_shifts(const Module& module) {
  Rewriter made(module);
  for (const Instruction& at : made.code()) {
    if (at.op < spv::OpShiftRightLogical || at.op > spv::OpShiftLeftLogical) {
      made.copy(at);
      continue;
    }
    const Instruction& shifted = module.definition(at.type);
    const Word bits =
        shifted.op == spv::OpTypeVector ? module.definition(shifted[0])[0] : shifted[0];
    const Id type = module.definition(at[1]).type;
    const Id masked = made.new_id();
    made.emit(spv::OpBitwiseAnd, {type, masked, at[1], filled_with(bits - 1, type, module, made)});
    made.copy(at).back() = masked;
  }
  return std::move(made).finish();
}

}  // namespace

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
    if ((at.op >= spv::OpGroupNonUniformIAdd && at.op <= spv::OpGroupNonUniformFMul) ||
        at.op == spv::OpGroupNonUniformBallotBitCount)
      change(at.operands[1], spv::GroupOperationInclusiveScan, spv::GroupOperationExclusiveScan);
    if (at.op != spv::OpExtInst || module.definition(at[0]).text(0) != "GLSL.std.450") continue;
    change(at.operands[1], GLSLstd450FMin, GLSLstd450NMin);
    change(at.operands[1], GLSLstd450FMax, GLSLstd450NMax);
    change(at.operands[1], GLSLstd450FClamp, GLSLstd450NClamp);
  }
  return with_masked_shifts(Module(std::move(words), file));
}

}  // namespace lanewise::vulkan
