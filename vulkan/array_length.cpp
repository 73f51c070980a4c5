#include "vulkan/array_length.hpp"

#include <algorithm>

#include "vulkan/instructions.hpp"

namespace lanewise::vulkan {
namespace {

constexpr std::size_t kIdBoundAt = 3;

Word first_word(spv::Op op, Word words) { return words << spv::WordCountShift | op; }

// Its operands are the result's type, the result, the variable and the member.
bool is_array_length(Instruction instruction) {
  return opcode(instruction) == spv::OpArrayLength && instruction.size() == 5;
}

}  // namespace

std::set<Word> measured_variables(const Spirv& spirv) {
  std::set<Word> variables;
  for (const Instruction instruction : instructions(spirv)) {
    if (is_array_length(instruction)) variables.insert(instruction[3]);
  }
  return variables;
}

Spirv shorten_lengths(const Spirv& spirv, const std::map<Word, Word>& surplus) {
  Spirv declarations(spirv.begin(), spirv.begin() + kHeaderWords);  // New constants go at its end.
  Spirv functions;
  for (const Instruction instruction : instructions(spirv)) {
    if (!is_array_length(instruction) || !surplus.contains(instruction[3])) {
      const bool in_function = !functions.empty() || opcode(instruction) == spv::OpFunction;
      std::ranges::copy(instruction, std::back_inserter(in_function ? functions : declarations));
      continue;
    }
    const Word type = instruction[1];
    const Word constant = declarations[kIdBoundAt]++;
    const Word bound_length = declarations[kIdBoundAt]++;
    declarations.insert(declarations.end(), {first_word(spv::OpConstant, 4), type, constant,
                                             surplus.at(instruction[3])});
    functions.insert(functions.end(),
                     {instruction[0], type, bound_length, instruction[3], instruction[4]});
    functions.insert(functions.end(),
                     {first_word(spv::OpISub, 5), type, instruction[2], bound_length, constant});
  }
  declarations.insert(declarations.end(), functions.begin(), functions.end());
  return declarations;
}

}  // namespace lanewise::vulkan
