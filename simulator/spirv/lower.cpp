#include "simulator/spirv/lower.hpp"

#include <algorithm>

#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim {
namespace spirv {

Lowering::Lowering(const vulkan::Shader& shader, const vulkan::Interface& interface,
                   const SimulatorOptions& options, u32 width, std::set<Id>& in_memory,
                   Program& program)
    : shader_(shader),
      module_(shader.module()),
      interface_(interface),
      options_(options),
      floats_(options.variation.floats),
      width_(width),
      in_memory_(in_memory),
      program_(program),
      build_(program),
      layout_(shader, width) {}

void Lowering::run(const Code& code) {
  program_.name = module_.file();
  program_.is_hlsl = module_.is_like_hlsl();
  for (const Source& model : module_.declared(spv::OpMemoryModel)) {
    if (model[1] == spv::MemoryModelVulkan) program_.model = MemoryModel::vulkan;
  }
  for (const Word mode : {spv::ExecutionModeDenormPreserve, spv::ExecutionModeDenormFlushToZero,
                          spv::ExecutionModeRoundingModeRTE, spv::ExecutionModeRoundingModeRTZ,
                          spv::ExecutionModeSignedZeroInfNanPreserve}) {
    for (const Source& declared : shader_.modes(mode)) float_modes_.emplace(mode, declared[2]);
  }
  read_sources(code);
  name_arguments();

  if (!options_.variation.always_reconverges &&
      shader_.modes(vulkan::kModeMaximallyReconverges).empty()) {
    path_ = build_.variable(Scalar::u32);
    build_.assign(path_, {});
  }
  for (const Source& variable : module_.declared(spv::OpVariable)) {
    if (shader_.uses(variable.result)) globals_[variable.result] = declare(variable);
  }
  check_block_for_matrices();
  build_.start(build_.label());
  const std::size_t known_in_memory = in_memory_.size();
  inline_call(shader_.entry(), {});
  if (in_memory_.size() == known_in_memory)
    build_.finish({floats_.fuses, options_.traced.has_value(), floats_.cancels});
}

void Lowering::not_covered(std::string_view what) { throw NotCovered("{}", what); }

void Lowering::require_covered(Id type_id) const {
  constexpr Word kOpTypeLongVector = 5288;
  const Word op = module_.definition(type_id).op;
  if (type(type_id).kind != Type::Kind::other || op == spv::OpTypeVoid) return;
  not_covered(vulkan::name_of_opcode(op) + (op == kOpTypeLongVector ? " (long vectors)" : ""));
}

// It ends the block, so what only that leads to is never lowered.
void Lowering::give_up(const Unsupported& cause) {
  std::string words = cause.what();
  if (dynamic_cast<const NotCovered*>(&cause) != nullptr) {
    const Place& place = program_.places[build_.place()];
    words = fmt::format("the simulator does not cover {}, which {}{} uses", words,
                        program_.files.at(place.file).name,
                        place.line == 0 ? "" : fmt::format(":{}", place.line));
  }
  build_.emit({.op = Op::give_up, .immediate = build_.text(words)});
  build_.emit({Op::exit});
}

void Lowering::lower(const Source& at) {
  if (const auto line = line_in(at)) move_to(*line);
  read_fast_math(at);
  check_use_of_matrix(at);

  switch (at.op) {
    case spv::OpNop:
    case spv::OpLine:
    case spv::OpNoLine:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge:
    case vulkan::kOpExtInstWithForwardRefs: return;
    case spv::OpAssumeTrueKHR:
      return build_.require(part(at[0]),
                            {FindingKind::undefined, "assumes something that is false"});
    case spv::OpExtInst: return lower_extended(at);
    case spv::OpPhi: {
      const Registers result = variables(at.type);
      for (std::size_t i = 0; i < result.size(); ++i) build_.assign(result[i], incoming(at)[i]);
      return define(at, result);
    }
    case spv::OpFunctionCall: {
      std::vector<Value> arguments;
      for (const Id argument : at.from(1)) arguments.push_back(value(argument));
      return define(at, inline_call(at[0], std::move(arguments)));
    }
    case spv::OpReadClockKHR: {
      const Register ticks = build_.variable(Scalar::u64);
      build_.emit({Op::clock, Scalar::u64, {ticks}});
      return define(at, build_.regrouped({ticks}, 64, bits_of(scalar(at.type))));
    }
    default: break;
  }
  const bool is_covered = lower_memory(at) || lower_composite(at) || lower_synchronization(at) ||
                          lower_subgroup(at) || lower_matrix(at) || lower_image(at) ||
                          lower_arithmetic(at);
  if (!is_covered) not_covered(vulkan::name_of_opcode(at.op));
}

void Lowering::lower_extended(const Source& at) {
  const std::string set = module_.definition(at[0]).text(0);
  if (set == "GLSL.std.450") return define(at, lower_glsl(at));
  if (!set.starts_with("NonSemantic.") && set != "OpenCL.DebugInfo.100")
    not_covered("the instructions of " + set);
  if (set != "NonSemantic.DebugPrintf") return;
  Instruction print{.op = Op::print, .immediate = build_.text(module_.definition(at[2]).text(0))};
  for (const Id argument : at.from(3)) {
    for (const Register held : parts(argument)) {
      print.in.insert(print.in.end(), {build_.word(static_cast<u64>(scalar_in(argument))), held});
    }
  }
  build_.emit(std::move(print));
}

}  // namespace spirv

Program lower_shader(const vulkan::Shader& shader, const vulkan::Interface& interface,
                     const Code& code, const SimulatorOptions& options, u32 width) {
  std::set<vulkan::Id> in_memory;
  try {
    for (;;) {
      Program program;
      const std::size_t known = in_memory.size();
      spirv::Lowering(shader, interface, options, width, in_memory, program).run(code);
      if (in_memory.size() == known) return program;
    }
  } catch (const std::out_of_range&) {
    shader.module().fail("an instruction's operands do not fit it");
  }
}

}  // namespace lanewise::sim
