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

Operand buffer_of(const vulkan::Shader& shader, const vulkan::Binding& binding) {
  Operand buffer{.kind = Operand::Kind::buffer,
                 .name = binding.name,
                 .type = binding.element,
                 .is_read = !binding.write_only,
                 .is_written = !binding.read_only};
  const vulkan::MemoryLayout layout(shader);
  const Type& block = shader.type(shader.type_of(binding.variables.front()).element);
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
  for (const vulkan::Member& member : block.members)
    scalars.push_back({.name = member.name, .type = member.type});
  return scalars;
}

}  // namespace

Outline outline_shader(const SourceFile& file) {
  const bool is_hlsl = file.path.extension() == ".hlsl";
  Launch launch{
      .code = file.code(file.path.extension() == ".spv" ? Compiler::none : Compiler::built_in),
      .block = {kGuessedBlock}};
  launch.code.entry_point =
      file.entry.empty() && is_hlsl ? first_hlsl_entry(launch.code.source.text) : file.entry;
  const vulkan::Shader shader(vulkan::compile(launch.code), launch);
  const vulkan::Interface interface = vulkan::reflect(shader, {});

  Outline outline{.block = interface.local_size};
  if (!launch.code.entry_point.empty() || shader.entry_names().size() > 1) {
    outline.keys.emplace_back("entry", shader.entry_name());
  }
  if (shader.entry_names().size() > 1) outline.remark = "it has " + join(shader.entry_names());
  std::vector<Operand>& operands = outline.operands.emplace();
  for (const vulkan::Binding& binding : interface.bindings) {
    operands.push_back(
        binding.uniform
            ? Operand{Operand::Kind::aggregate, binding.name, {}, scalars_of(*binding.uniform)}
            : buffer_of(shader, binding));
  }
  std::ranges::move(scalars_of(interface.push_constants), std::back_inserter(operands));
  return outline;
}

}  // namespace lanewise::cli
