#include "vulkan/frontend/module.hpp"

#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <unordered_map>

#include "common/text.hpp"

namespace lanewise::vulkan {
namespace {

constexpr Word kMostIds = 1 << 22;  // the specification's own limit

constexpr Word kDeepestDeclaration = 500;

struct ParseState {
  std::span<const Word> rest;
  std::vector<Instruction>& instructions;
  std::map<Id, Function>& functions;
  Function* open = nullptr;
  std::unordered_map<Id, Word> depths;  // of the declarations, in one another
  Word deepest = 0;
};

spv_result_t take_instruction(void* user_data, const spv_parsed_instruction_t* parsed) {
  auto& state = *static_cast<ParseState*>(user_data);
  const auto words = state.rest.first(parsed->num_words);
  state.rest = state.rest.subspan(words.size());
  const std::size_t lead = 1 + (parsed->type_id != 0 ? 1 : 0) + (parsed->result_id != 0 ? 1 : 0);
  state.instructions.push_back(
      {parsed->opcode, parsed->type_id, parsed->result_id, words.subspan(lead), words});

  if (parsed->opcode == spv::OpFunction) state.open = &state.functions[parsed->result_id];
  Word depth = 0;
  for (const auto& operand : std::span(parsed->operands, parsed->num_operands)) {
    if (operand.type != SPV_OPERAND_TYPE_ID) continue;
    if (state.open != nullptr) {
      state.open->uses.push_back(words[operand.offset]);
    } else if (parsed->result_id != 0 && parsed->opcode != spv::OpExtInst) {
      depth = std::max(depth, state.depths[words[operand.offset]] + 1);
    }
  }
  if (depth > 0) state.depths[parsed->result_id] = depth;
  state.deepest = std::max(state.deepest, depth);
  return SPV_SUCCESS;
}

}  // namespace

std::string name_of_opcode(Word op) { return std::string("Op") + spvOpcodeString(op); }

std::string name_of_last_operand(Word op, const std::vector<Word>& operands) {
  Spirv alone{spv::MagicNumber,
              spv::Version,
              0,
              kMostIds,
              0,
              static_cast<Word>(operands.size() + 1) << spv::WordCountShift | op};
  alone.insert(alone.end(), operands.begin(), operands.end());
  std::string text;
  return spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6).Disassemble(alone, &text)
             ? std::string(trimmed(text.substr(text.rfind(' '))))
             : std::to_string(operands.back());
}

std::span<const Word> Instruction::from(std::size_t operand) const {
  if (operand > size())
    throw InputError("the SPIR-V has an {} that is cut short", name_of_opcode(op));
  return operands.subspan(operand);
}

Word Instruction::operator[](std::size_t operand) const { return *(from(operand + 1).data() - 1); }

std::string Instruction::text(std::size_t operand) const {
  const auto bytes = std::as_bytes(from(operand));
  const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return std::string(all.substr(0, all.find('\0')));
}

Module::Module(Spirv spirv, std::string file) : words_(std::move(spirv)), file_(std::move(file)) {
  if (words_.size() < kHeaderWords || words_[0] != spv::MagicNumber || words_[3] > kMostIds) {
    fail("it does not start as little-endian SPIR-V does");
  }
  parse();
  definitions_.resize(words_[3]);
  declarations_ = instructions_.size();
  std::size_t function_start = 0;
  for (std::size_t position = 0; position < instructions_.size(); ++position) {
    index(position);
    if (instructions_[position].op == spv::OpFunction) {
      function_start = position;
      declarations_ = std::min(declarations_, position);
    } else if (instructions_[position].op == spv::OpFunctionEnd && position > declarations_) {
      functions_[instructions_[function_start].result].body =
          instructions().subspan(function_start, position - function_start);
    }
  }
}

void Module::parse() {
  static const spvtools::Context context(SPV_ENV_UNIVERSAL_1_6);
  ParseState state{std::span(words_).subspan(kHeaderWords), instructions_, functions_};
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t status = spvBinaryParse(context.CContext(), &state, words_.data(),
                                             words_.size(), nullptr, take_instruction, &diagnostic);
  const std::unique_ptr<spv_diagnostic_t, decltype(&spvDiagnosticDestroy)> owned(
      diagnostic, spvDiagnosticDestroy);
  if (status != SPV_SUCCESS) fail(owned ? trimmed(owned->error) : "it is damaged");
  // They are worked out by recursion.
  if (state.deepest > kDeepestDeclaration)
    fail(fmt::format("its types or constants are nested over {} deep", kDeepestDeclaration));
}

void Module::index(std::size_t position) {
  const Instruction& at = instructions_[position];
  if (at.result >= definitions_.size()) fail("an ID is over the bound in its header");
  if (at.result != 0) definitions_[at.result] = position + 1;
  switch (at.op) {
    case spv::OpName: names_[{at[0], kWhole}] = at.text(1); break;
    case spv::OpMemberName: names_[{at[0], at[1]}] = at.text(2); break;
    case spv::OpDecorate: decorations_[{at[0], kWhole, at[1]}] = at.size() > 2 ? at[2] : 0; break;
    case spv::OpMemberDecorate:
      decorations_[{at[0], at[1], at[2]}] = at.size() > 3 ? at[3] : 0;
      break;
    case spv::OpGroupDecorate:
      for (const auto& [key, value] : std::map(decorations_.lower_bound({at[0], kWhole, 0}),
                                               decorations_.upper_bound({at[0], kWhole, kWhole}))) {
        for (const Id target : at.from(1)) decorations_[{target, kWhole, std::get<2>(key)}] = value;
      }
      break;
    case spv::OpGroupMemberDecorate: fail("it has OpGroupMemberDecorate, which is deprecated");
    default: break;
  }
}

std::vector<Instruction> Module::declared(Word op) const {
  std::vector<Instruction> found;
  for (const Instruction& instruction : instructions().first(declarations_)) {
    if (instruction.op == op) found.push_back(instruction);
  }
  return found;
}

std::string Module::disassembly() const {
  std::string text;
  spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
      .Disassemble(words_, &text, SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
  return text;
}

bool Module::is_like_hlsl() const {
  return std::ranges::any_of(declared(spv::OpSource), [](const Instruction& source) {
    return source[0] == spv::SourceLanguageHLSL || source[0] == kLanguageSlang;
  });
}

const Instruction& Module::definition(Id id) const {
  if (id >= definitions_.size() || definitions_[id] == 0)
    fail(fmt::format("%{} is not defined", id));
  return instructions_[definitions_[id] - 1];
}

const Function& Module::function(Id id) const {
  const auto found = functions_.find(id);
  if (found == functions_.end() || found->second.body.empty()) {
    fail(fmt::format("%{} is not a function", id));
  }
  return found->second;
}

std::string Module::name(Id id, Word member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? "" : found->second;
}

std::optional<Word> Module::decoration(Id id, Word which, Word member) const {
  const auto found = decorations_.find({id, member, which});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

void Module::fail(std::string_view cause) const {
  throw InputError("the SPIR-V of {} cannot be read: {}", file_, cause);
}

}  // namespace lanewise::vulkan
