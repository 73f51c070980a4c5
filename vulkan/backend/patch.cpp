#include "vulkan/backend/patch.hpp"

namespace lanewise::vulkan {
namespace {

constexpr std::size_t kIdBoundAt = 3;

Word first_word(spv::Op op, Word words) { return words << spv::WordCountShift | op; }

bool is_about_source(Word op) {
  return op == spv::OpLine || op == spv::OpNoLine || op == spv::OpSource ||
         op == spv::OpSourceContinued || op == spv::OpModuleProcessed;
}

}  // namespace

Spirv patched_for_driver(const Module& module, const std::map<Id, Word>& surplus) {
  // New constants go at the end of the declarations.
  Spirv declarations(module.words().begin(), module.words().begin() + kHeaderWords);
  Spirv functions;
  for (const Instruction& instruction : module.instructions()) {
    if (is_about_source(instruction.op)) continue;
    if (instruction.op != spv::OpArrayLength || !surplus.contains(instruction[0])) {
      Spirv& part =
          !functions.empty() || instruction.op == spv::OpFunction ? functions : declarations;
      part.insert(part.end(), instruction.words.begin(), instruction.words.end());
      continue;
    }
    const Id type = instruction.type;
    const Id constant = declarations[kIdBoundAt]++;
    const Id bound_length = declarations[kIdBoundAt]++;
    declarations.insert(declarations.end(), {first_word(spv::OpConstant, 4), type, constant,
                                             surplus.at(instruction[0])});
    functions.insert(functions.end(), {instruction.words[0], type, bound_length, instruction[0],
                                       instruction[1], first_word(spv::OpISub, 5), type,
                                       instruction.result, bound_length, constant});
  }
  declarations.insert(declarations.end(), functions.begin(), functions.end());
  return declarations;
}

}  // namespace lanewise::vulkan
