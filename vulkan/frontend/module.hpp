#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "common/error.hpp"
#include "vulkan/frontend/spirv.hpp"

namespace lanewise::vulkan {

struct Instruction {
  Word op = spv::OpNop;
  Id type = 0;
  Id result = 0;
  std::span<const Word> operands;  // those after the type and the result
  std::span<const Word> words;     // all of it

  // These throw InputError if the instruction is too short.
  Word operator[](std::size_t operand) const;
  [[nodiscard]] std::span<const Word> from(std::size_t operand) const;
  [[nodiscard]] std::string text(std::size_t operand) const;
  [[nodiscard]] std::size_t size() const { return operands.size(); }
};

// "OpImageRead"
std::string name_of_opcode(Word op);

// The name of the enumerant that ends such an instruction: "Int8", for OpCapability and 39.
std::string name_of_last_operand(Word op, const std::vector<Word>& operands);

struct Function {
  std::span<const Instruction> body;  // from OpFunction to before OpFunctionEnd
  std::vector<Id> uses;               // every ID that it names, in order
};

// SPIR-V, parsed and indexed. It serves both reflection and the simulator.
class Module {
 public:
  // Throws InputError if the words cannot be parsed. `file` names them in messages.
  Module(Spirv spirv, std::string file);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const Spirv& words() const { return words_; }
  [[nodiscard]] Word version() const { return words_[1]; }
  [[nodiscard]] std::span<const Instruction> instructions() const { return instructions_; }

  // As spirv-dis prints it.
  [[nodiscard]] std::string disassembly() const;

  // Whether its source was HLSL, or Slang, which follows that language's rules.
  [[nodiscard]] bool is_like_hlsl() const;

  // Those before the first function that have this opcode.
  [[nodiscard]] std::vector<Instruction> declared(Word op) const;

  [[nodiscard]] const Instruction& definition(Id id) const;
  [[nodiscard]] const Function& function(Id id) const;

  static constexpr Word kWhole = ~Word{0};  // in place of a member's number

  // Empty if it was stripped.
  [[nodiscard]] std::string name(Id id, Word member = kWhole) const;

  // Its first operand, or 0 if it has none.
  [[nodiscard]] std::optional<Word> decoration(Id id, Word which, Word member = kWhole) const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void parse();
  void index(std::size_t position);

  Spirv words_;
  std::string file_;
  std::vector<Instruction> instructions_;
  std::size_t declarations_ = 0;
  std::vector<std::size_t> definitions_;  // by ID, one more than the position
  std::map<Id, Function> functions_;
  std::map<std::pair<Id, Word>, std::string> names_;
  std::map<std::tuple<Id, Word, Word>, Word> decorations_;
};

}  // namespace lanewise::vulkan
