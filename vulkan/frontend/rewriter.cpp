#include "vulkan/frontend/rewriter.hpp"

#include <algorithm>

namespace lanewise::vulkan {
namespace {

std::span<Word> append(Spirv& words, Word op, const std::vector<Word>& operands) {
  words.push_back(static_cast<Word>(operands.size() + 1) << spv::WordCountShift | op);
  words.insert(words.end(), operands.begin(), operands.end());
  return std::span(words).last(operands.size() + 1);
}

}  // namespace

Rewriter::Rewriter(const Module& module) {
  const auto all = module.instructions();
  code_ = {std::ranges::find(all, Word{spv::OpFunction}, &Instruction::op), all.end()};
  const Word* const first = module.words().data();
  declarations_.assign(first,
                       code_.empty() ? first + module.words().size() : code_[0].words.data());
}

Id Rewriter::add_constant(Word op, Id type, const std::vector<Word>& operands) {
  const Id id = new_id();
  std::vector<Word> all{type, id};
  all.insert(all.end(), operands.begin(), operands.end());
  append(declarations_, op, all);
  return id;
}

std::span<Word> Rewriter::copy(const Instruction& instruction) {
  return emit(instruction.op, {instruction.words.begin() + 1, instruction.words.end()});
}

std::span<Word> Rewriter::emit(Word op, const std::vector<Word>& operands) {
  return append(functions_, op, operands);
}

Spirv Rewriter::finish() && {
  declarations_.insert(declarations_.end(), functions_.begin(), functions_.end());
  return std::move(declarations_);
}

}  // namespace lanewise::vulkan
