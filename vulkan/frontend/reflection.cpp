#include "vulkan/frontend/reflection.hpp"

#include <algorithm>

#include "vulkan/frontend/layout.hpp"

namespace lanewise::vulkan {
namespace {

class Reflector {
 public:
  Reflector(const Shader& shader, bool must_bind_all)
      : shader_(shader), module_(shader.module()), layout_(shader), must_bind_all_(must_bind_all) {}

  Interface reflect(const ShaderSettings& settings) && {
    constexpr Word kFirstWithVaryingWidth = 0x10600;
    found_ = {.entry_point = shader_.entry_name(),
              .shared_bytes = shared_bytes_of(shader_),
              .local_size = shader_.local_size(),
              .specialization = shader_.specialization(),
              .needs = needs_of(shader_, settings),
              .width_may_vary = module_.version() >= kFirstWithVaryingWidth};
    if (must_bind_all_ && !module_.declared(kOpUntypedVariable).empty())
      throw Unsupported("{} has OpUntypedVariableKHR, which lanewise cannot bind", module_.file());
    // A shader's unused bindings still take their arguments, but another entry point's do not.
    const bool is_alone = module_.declared(spv::OpEntryPoint).size() == 1;
    for (const Instruction& variable : module_.declared(spv::OpVariable)) {
      if (is_alone || shader_.uses(variable.result)) add_variable(variable);
    }
    std::ranges::sort(found_.bindings, {}, &Binding::slot);
    for (const Instruction& instruction : module_.instructions()) {
      if (instruction.op == spv::OpArrayLength) add_measured(instruction[0], instruction[1]);
      if (instruction.op == kOpCooperativeMatrixMulAdd) add_product(instruction);
    }
    return std::move(found_);
  }

 private:
  void add_variable(const Instruction& variable) {
    const Id type = shader_.type(variable.type).element;
    if (!must_bind_all_ && shader_.type(type).members.empty()) return;
    switch (variable[0]) {
      case spv::StorageClassUniformConstant:
        throw InputError("{} has an image or a sampler; only buffers can be bound", module_.file());
      case spv::StorageClassPushConstant: found_.push_constants = block_of(type); break;
      case spv::StorageClassUniform:
      case spv::StorageClassStorageBuffer: add_binding(variable, shader_.type(type)); break;
      default: break;
    }
  }

  void add_binding(const Instruction& variable, const Type& type) {
    const Id id = variable.result;
    if (type.members.empty()) {
      throw InputError("'{}' of {} is an array of buffers, which cannot be bound",
                       module_.name(shader_.innermost(type.id).id), module_.file());
    }
    const Slot slot{module_.decoration(id, spv::DecorationDescriptorSet).value_or(0),
                    module_.decoration(id, spv::DecorationBinding).value_or(0)};
    const bool is_uniform = variable[0] == spv::StorageClassUniform &&
                            !module_.decoration(type.id, spv::DecorationBufferBlock);
    const auto alias = std::ranges::find(found_.bindings, slot, &Binding::slot);
    if (alias != found_.bindings.end()) {
      if (alias->uniform.has_value() != is_uniform || is_hlsl()) {
        throw InputError("'{}' and '{}' of {} both have set {}, binding {}; give each its own{}",
                         alias->name, name_of(id, type), module_.file(), slot.set, slot.binding,
                         is_hlsl() ? ", with [[vk::binding(N)]]" : "");
      }
      alias->variables.push_back(id);
      return;
    }
    found_.bindings.push_back({.slot = slot,
                               .name = name_of(id, type),
                               .element = shader_.element_type(type.members.back()),
                               .read_only = all_have(id, type, spv::DecorationNonWritable),
                               .write_only = all_have(id, type, spv::DecorationNonReadable),
                               .variables = {id}});
    if (is_uniform) found_.bindings.back().uniform = block_of(type.id);
  }

  // HLSL numbers t0 and u0 apart, and its compiler gives both binding 0.
  [[nodiscard]] bool is_hlsl() const { return module_.file().ends_with(".hlsl"); }

  [[nodiscard]] std::string name_of(Id variable, const Type& block) const {
    const std::string member = block.members.size() == 1 ? module_.name(block.id, 0) : "";
    // There, a block has the name of its type, such as RWStructuredBuffer.
    if (module_.is_like_hlsl() && !module_.name(variable).empty()) return module_.name(variable);
    for (const std::string& name : {member, module_.name(block.id), module_.name(variable)}) {
      if (!name.empty()) return name;
    }
    return fmt::format("binding{}",
                       module_.decoration(variable, spv::DecorationBinding).value_or(0));
  }

  [[nodiscard]] bool all_have(Id variable, const Type& block, Word decoration) const {
    for (Word member = 0; member < block.members.size(); ++member) {
      if (!module_.decoration(block.id, decoration, member)) {
        return module_.decoration(variable, decoration).has_value();
      }
    }
    return true;
  }

  void add_measured(Id variable, Word member) {
    for (Binding& binding : found_.bindings) {
      if (std::ranges::count(binding.variables, variable) == 0 ||
          std::ranges::count(binding.measured, variable, &MeasuredArray::variable) > 0) {
        continue;
      }
      const StoredType array = layout_.part({shader_.type_of(variable).element}, member).type;
      binding.measured.push_back({variable, static_cast<u32>(layout_.part(array, 1).offset)});
    }
  }

  void add_product(const Instruction& product) {
    const Type& a = shader_.type_of(product[0]);
    const Type& sum = shader_.type(product.type);
    if (sum.scope != spv::ScopeSubgroup) return;
    const auto name = [&](Id type) { return shader_.element_type(type).name(); };
    found_.matrix_shapes.insert({sum.rows, sum.columns, a.columns, name(a.id),
                                 name(shader_.type_of(product[1]).id), name(sum.id)});
  }

  [[nodiscard]] Block block_of(Id type) const {
    constexpr u64 kLargest = 1 << 20;  // far over any device's limit
    if (layout_.size({type}) > kLargest) {
      throw InputError("{} has a block of constants of over 1 MiB; make it a buffer",
                       module_.file());
    }
    Block block{.bytes = round_up(static_cast<u32>(layout_.size({type})), 4)};
    add_scalars({{type}}, "", block);
    return block;
  }

  void add_scalars(const StoredPart& whole, const std::string& name, Block& block) const {
    const Type& type = shader_.type(whole.type.id);
    if (type.is_scalar()) {
      if (whole.offset + type.bits / 8 > block.bytes || block.members.size() >= block.bytes) {
        module_.fail("the members of a block overlap");
      }
      block.members.push_back(
          {name, shader_.element_type(type.id), static_cast<u32>(whole.offset)});
    }
    for (Word i = 0; i < std::min<u64>(layout_.part_count(type.id), block.bytes); ++i) {
      StoredPart part = layout_.part(whole.type, i);
      part.offset += whole.offset;
      add_scalars(part, name + step_to(type, i, name.empty()), block);
    }
  }

  [[nodiscard]] std::string step_to(const Type& type, Word index, bool is_first) const {
    if (type.kind == Type::Kind::vector && index < 4) return fmt::format(".{}", "xyzw"[index]);
    if (type.kind != Type::Kind::structure) return fmt::format("[{}]", index);
    const std::string member = module_.name(type.id, index);
    return (is_first ? "" : ".") + (member.empty() ? fmt::format("m{}", index) : member);
  }

  const Shader& shader_;
  const Module& module_;
  MemoryLayout layout_;
  bool must_bind_all_;
  Interface found_;
};

}  // namespace

std::size_t Interface::uniform_count() const {
  return std::ranges::count_if(bindings,
                               [](const Binding& binding) { return binding.uniform.has_value(); });
}

Interface reflect(const Shader& shader, const ShaderSettings& settings) {
  return Reflector(shader, true).reflect(settings);
}

Interface reflect_buffers(const Shader& shader) { return Reflector(shader, false).reflect({}); }

}  // namespace lanewise::vulkan
