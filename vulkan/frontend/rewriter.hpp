#pragma once

#include "vulkan/frontend/module.hpp"

namespace lanewise::vulkan {

// Makes a module with another's declarations, any further constants, and new functions.
class Rewriter {
 public:
  explicit Rewriter(const Module& module);

  // The instructions of the module's own functions.
  [[nodiscard]] std::span<const Instruction> code() const { return code_; }

  Id new_id() { return declarations_[kBound]++; }
  Id add_constant(Word op, Id type, const std::vector<Word>& operands = {});

  // Both add to the functions, and return the words that they added.
  std::span<Word> copy(const Instruction& instruction);
  std::span<Word> emit(Word op, const std::vector<Word>& operands);

  [[nodiscard]] Spirv finish() &&;

 private:
  static constexpr std::size_t kBound = 3;  // in the header

  std::span<const Instruction> code_;
  Spirv declarations_;
  Spirv functions_;
};

}  // namespace lanewise::vulkan
