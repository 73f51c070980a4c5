#include <algorithm>

#include "cli/outline.hpp"
#include "common/data/record.hpp"
#include "common/text.hpp"
#include "verify/pair/expression.hpp"
#include "vulkan/frontend/compiler.hpp"
#include "vulkan/frontend/layout.hpp"
#include "vulkan/frontend/reflection.hpp"

namespace lanewise::cli {
namespace {

using vulkan::Type;

// The function after the first [numthreads(...)].
std::string first_hlsl_entry(std::string_view source) {
  const std::size_t attribute = source.find("numthreads");
  const std::size_t open = source.find('(', source.find("void", attribute));
  if (open == std::string_view::npos) return "main";
  const std::string_view before = trimmed(source.substr(0, open));
  return std::string(before.substr(before.find_last_of(" \t\n") + 1));
}

// A struct of numbers and of dense vectors and arrays of them, with a field for each gap.
std::optional<ElementType> record_of(const vulkan::Shader& shader, const Type& structure,
                                     u64 size) {
  const vulkan::MemoryLayout layout(shader);
  std::vector<Field> fields;
  const auto pad_to = [&](u64 offset) {
    const u64 end = fields.empty() ? 0 : fields.back().end();
    if (offset > end)
      fields.push_back({fmt::format("pad{}_", end), ElementType::of<u8>(), offset - end, end});
    return offset >= end;
  };
  for (u32 m = 0; m < structure.members.size(); ++m) {
    const vulkan::StoredPart part = layout.part({structure.id}, m);
    const std::string name = shader.module().name(structure.id, m);
    if (!shader.innermost(part.type.id).is_scalar() || !pad_to(part.offset)) return std::nullopt;
    const ElementType type = shader.element_type(part.type.id);
    fields.push_back({is_identifier(name) ? name : fmt::format("m{}", m), type, {}, part.offset});
    if (!shader.type(part.type.id).is_scalar())
      fields.back().length = layout.size(part.type) / type.size;
  }
  if (size == 0 || size > kMaxRecordBytes || !pad_to(size)) return std::nullopt;
  return record_type(fields, size);
}

Operand image_of(const vulkan::Binding& binding, const vulkan::ImageDeclaration& declared) {
  const bool has_sign = declared.element.kind == ElementType::Kind::signed_integer;
  const char* const guess = declared.element.is_float() ? "rgba32f"
                            : has_sign                  ? "rgba32i"
                                                        : "rgba32ui";
  return {.kind = Operand::Kind::buffer,
          .name = binding.name,
          .is_read = !binding.write_only,
          .is_written = binding.is_writable(),
          .doubt = declared.format == nullptr ? "the shader names no format" : "",
          .image = Operand::Image{
              declared.format != nullptr ? declared.format : TexelFormat::named(guess),
              declared.dimensions + (declared.is_layered ? 1 : 0), declared.is_buffer}};
}

Operand buffer_of(const vulkan::Shader& shader, const vulkan::Binding& binding) {
  Operand buffer{.kind = Operand::Kind::buffer,
                 .name = binding.name,
                 .type = binding.element,
                 .is_read = !binding.write_only,
                 .is_written = !binding.read_only};
  const vulkan::MemoryLayout layout(shader);
  const Type& declared = shader.type(shader.type_of(binding.variables.front()).element);
  const Type& block = declared.members.empty() ? shader.type(declared.element) : declared;
  const vulkan::StoredType last = layout.part({block.id}, block.members.size() - 1).type;
  if (shader.type(last.id).kind != Type::Kind::runtime_array) return buffer;
  const vulkan::StoredPart second = layout.part(last, 1);
  const Type& element = shader.type(second.type.id);
  if (element.kind == Type::Kind::structure) {
    buffer.type = record_of(shader, element, second.offset).value_or(buffer.type);
  }
  buffer.components = ceil_div(second.offset, buffer.type.size);
  return buffer;
}

std::vector<Operand> scalars_of(const vulkan::Block& block) {
  std::vector<Operand> scalars;
  scalars.reserve(block.members.size());
  for (const vulkan::Member& member : block.members)
    scalars.push_back({.name = member.name, .type = member.type});
  return scalars;
}

// Whether it takes the y of its global or workgroup ID.
bool looks_at_y(const vulkan::Shader& shader) {
  const vulkan::Module& module = shader.module();
  std::set<vulkan::Id> ids;  // those built-ins, and copies of them
  for (const vulkan::Instruction& variable : module.declared(spv::OpVariable)) {
    const auto built_in =
        module.decoration(variable.result, spv::DecorationBuiltIn).value_or(spv::BuiltInMax);
    if (built_in == spv::BuiltInGlobalInvocationId || built_in == spv::BuiltInWorkgroupId)
      ids.insert(variable.result);
  }
  for (const vulkan::Instruction& at : module.instructions()) {
    if (at.op == spv::OpStore && ids.contains(at[1])) ids.insert(at[0]);
    if (at.type == 0 || at.size() == 0 || !ids.contains(at[0])) continue;
    if (at.op == spv::OpLoad || at.op == spv::OpBitcast) ids.insert(at.result);
    if (at.op == spv::OpCompositeExtract && at[1] == 1) return true;
    if (at.op == spv::OpVectorShuffle && std::ranges::count(at.from(2), 1U) > 0) return true;
    if (at.op == spv::OpAccessChain && module.definition(at[1]).op == spv::OpConstant &&
        shader.number(at[1]) == 1)
      return true;
  }
  return false;
}

}  // namespace

Outline outline_shader(const SourceFile& file) {
  constexpr Dim3 kProbe{62, 2};  // No source would fix its block so.
  const bool is_hlsl = file.path.extension() == ".hlsl";
  Launch launch{
      .code = file.code(file.path.extension() == ".spv" ? Compiler::none : Compiler::built_in),
      .block = kProbe};
  launch.code.entry_point =
      file.entry.empty() && is_hlsl ? first_hlsl_entry(launch.code.source.text) : file.entry;
  const vulkan::Shader shader(vulkan::compile(launch.code), launch);
  const vulkan::Interface interface = vulkan::reflect(shader, {});

  Outline outline{.is_2d = looks_at_y(shader)};
  if (const Dim3 size = interface.local_size; size.x != kProbe.x) {
    outline.block = size;
  } else if (size.y != kProbe.y && (outline.is_2d || size.y > 1)) {
    outline.block = {std::max<u64>(kGuessedBlock / (size.y * size.z), 1), size.y, size.z};
  }
  if (!launch.code.entry_point.empty() || shader.entry_names().size() > 1) {
    outline.keys.emplace_back("entry", shader.entry_name());
  }
  if (shader.entry_names().size() > 1) outline.remark = "it has " + join(shader.entry_names());
  std::vector<Operand>& operands = outline.operands.emplace();
  for (const vulkan::Binding& binding : interface.bindings) {
    // A sampler needs no argument: it takes its settings from an image.
    if (binding.kind == vulkan::Binding::Kind::sampler) continue;
    const Operand operand =
        binding.image ? image_of(binding, *binding.image)
        : binding.uniform
            ? Operand{Operand::Kind::aggregate, binding.name, {}, scalars_of(*binding.uniform)}
            : buffer_of(shader, binding);
    for (u32 i = 0; i < binding.descriptors(); ++i)
      operands.emplace_back(operand).name += binding.count ? std::to_string(i) : "";
    outline.is_2d |= binding.image && binding.image->dimensions > 1;
  }
  std::ranges::move(scalars_of(interface.push_constants), std::back_inserter(operands));
  return outline;
}

}  // namespace lanewise::cli
