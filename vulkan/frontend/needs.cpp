#include "vulkan/frontend/needs.hpp"

#include <algorithm>
#include <spirv-tools/libspirv.hpp>

#include "common/text.hpp"

namespace lanewise::vulkan {
namespace {

constexpr Word kSpirvOfVulkan13 = 0x10600;

// The registry names capabilities, and the assembler knows their numbers.
const std::map<Word, const RegistryRow*>& rows_by_capability() {
  static const auto rows = [] {
    std::map<Word, const RegistryRow*> found;
    const spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    for (const RegistryRow& row : registry_rows()) {
      Spirv words;
      if (!row.name.starts_with("SPV_") &&
          tools.Assemble(fmt::format("OpCapability {}", row.name), &words)) {
        found.emplace(words.back(), &row);
      }
    }
    return found;
  }();
  return rows;
}

std::vector<std::string> alternatives(const RegistryRow& row) {
  return row.any_of.empty() ? std::vector<std::string>{} : split(row.any_of, ' ');
}

// One capability covers several features: shared or buffer memory, or a width. The code says which.
class FeaturesInUse {
 public:
  explicit FeaturesInUse(const Shader& shader) : shader_(shader) {
    for (const Function* function : shader.functions()) {
      for (const Instruction& instruction : function->body) add_for(instruction);
    }
    for (const auto& [mode, name] :
         {std::pair(spv::ExecutionModeDenormPreserve, "DenormPreserve"),
          {spv::ExecutionModeDenormFlushToZero, "DenormFlushToZero"},
          {spv::ExecutionModeSignedZeroInfNanPreserve, "SignedZeroInfNanPreserve"},
          {spv::ExecutionModeRoundingModeRTE, "RoundingModeRTE"},
          {spv::ExecutionModeRoundingModeRTZ, "RoundingModeRTZ"}}) {
      for (const Instruction& declared : shader.modes(mode)) {
        names.insert(fmt::format("shader{}Float{}", name, declared[2]));
      }
    }
    add_if(!shader.modes(spv::ExecutionModeLocalSizeId).empty() ||
               shader.module().version() >= kSpirvOfVulkan13,
           "maintenance4");
    add_if(!shader.modes(spv::ExecutionModeSubgroupUniformControlFlowKHR).empty(),
           "shaderSubgroupUniformControlFlow");
    add_if(!shader.modes(kModeMaximallyReconverges).empty(), "shaderMaximalReconvergence");
    for (const Instruction& variable : shader.module().declared(spv::OpVariable)) {
      add_if(variable[0] == spv::StorageClassWorkgroup && variable.size() > 1,
             "shaderZeroInitializeWorkgroupMemory");
    }
  }

  std::set<std::string> names;

 private:
  void add_if(bool is_used, const char* name) {
    if (is_used) names.insert(name);
  }

  void add_for(const Instruction& instruction) {
    const Word op = instruction.op;
    if (op == spv::OpAtomicFAddEXT) add_atomic(instruction, "AtomicAdd");
    if (op == spv::OpAtomicFMinEXT || op == spv::OpAtomicFMaxEXT)
      add_atomic(instruction, "AtomicMinMax");
    if (op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor) add_atomic(instruction, "Atomics");
    if (op == kOpFma)
      names.insert(fmt::format("shaderFmaFloat{}", shader_.innermost(instruction.type).bits));
    if (op == spv::OpReadClockKHR) {
      names.insert(shader_.number(instruction[0]) == spv::ScopeSubgroup ? "shaderSubgroupClock"
                                                                        : "shaderDeviceClock");
    }
    add_if(op == spv::OpGroupNonUniformRotateKHR && instruction.size() > 3,
           "shaderSubgroupRotateClustered");
  }

  void add_atomic(const Instruction& instruction, std::string_view operation) {
    const Type& pointer = shader_.type_of(instruction[0]);
    const Type& value = shader_.type(pointer.element);
    const bool is_float = value.kind == Type::Kind::floating;
    if (!is_float && value.bits != 64) return;
    names.insert(fmt::format("shader{}{}{}{}",
                             pointer.storage == spv::StorageClassWorkgroup ? "Shared"
                             : pointer.storage == spv::StorageClassImage   ? "Image"
                                                                           : "Buffer",
                             is_float ? "Float" : "Int", value.bits, operation));
  }

  const Shader& shader_;
};

}  // namespace

std::vector<Need> needs_of(const Shader& shader, const ShaderSettings& settings) {
  const Module& module = shader.module();
  std::set<std::string> in_use = FeaturesInUse(shader).names;
  if (settings.subgroup_size) in_use.insert("subgroupSizeControl");
  if (settings.full_subgroups == true) in_use.insert("computeFullSubgroups");

  std::vector<Need> needs;
  needs.reserve(in_use.size());
  for (const std::string& name : in_use) needs.push_back({name, {name}});
  for (const Instruction& capability : module.declared(spv::OpCapability)) {
    const auto row = rows_by_capability().find(capability[0]);
    if (row == rows_by_capability().end()) {
      needs.push_back({"the capability " + name_of_last_operand(spv::OpCapability, {capability[0]}),
                       {},
                       false});
      continue;
    }
    const std::vector<std::string> any_of = alternatives(*row->second);
    const auto is_in_use = [&](const std::string& name) { return in_use.contains(name); };
    if (!any_of.empty() && std::ranges::none_of(any_of, is_in_use))
      needs.push_back({any_of[0], any_of});
  }
  for (const Instruction& extension : module.declared(spv::OpExtension)) {
    const std::string name = extension.text(0);
    const auto row = std::ranges::find(registry_rows(), name, &RegistryRow::name);
    needs.push_back(row == registry_rows().end() ? Need{name, {}, false}
                                                 : Need{name, alternatives(*row)});
  }
  return needs;
}

void require_met(std::span<const Need> needs, const std::set<std::string>& features) {
  for (const Need& need : needs) {
    if (!need.is_known) {
      throw Unsupported(
          "the shader needs {}, which this build of lanewise does not know how to enable",
          need.name);
    }
    const auto is_listed = [&](const std::string& name) { return features.contains(name); };
    if (need.any_of.empty() || std::ranges::any_of(need.any_of, is_listed)) continue;
    const bool is_extension = need.name.starts_with("SPV_");
    throw Unsupported("the shader needs {}{}, which this device lacks", need.name,
                      is_extension ? " (" + need.any_of.back() + ")" : "");
  }
}

}  // namespace lanewise::vulkan
