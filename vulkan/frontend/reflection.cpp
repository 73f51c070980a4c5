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
    switch (variable[0]) {
      case spv::StorageClassPushConstant: found_.push_constants = block_of(type); break;
      case spv::StorageClassUniformConstant:
      case spv::StorageClassUniform:
      case spv::StorageClassStorageBuffer: add_binding(variable, shader_.type(type)); break;
      default: break;
    }
  }

  void add_binding(const Instruction& variable, const Type& declared) {
    constexpr u64 kMostInAnArray = 1 << 20;
    const Id id = variable.result;
    const bool is_array =
        declared.kind == Type::Kind::array || declared.kind == Type::Kind::runtime_array;
    const Type& type = is_array ? shader_.type(declared.element) : declared;
    if (type.members.empty() && type.kind != Type::Kind::opaque) {
      if (!must_bind_all_) return;
      throw Unsupported("{} has a descriptor of {}, which lanewise cannot bind", module_.file(),
                        name_of_opcode(module_.definition(type.id).op));
    }
    if (is_array && declared.count > kMostInAnArray)
      module_.fail("an array of descriptors is too long");
    Binding made{
        .slot = {module_.decoration(id, spv::DecorationDescriptorSet).value_or(0),
                 module_.decoration(id, spv::DecorationBinding).value_or(0)},
        .name = is_array && !module_.name(id).empty() ? module_.name(id) : name_of(id, type),
        .read_only = all_have(id, type, spv::DecorationNonWritable),
        .write_only = all_have(id, type, spv::DecorationNonReadable),
        .variables = {id},
        .is_used = shader_.uses(id)};
    if (is_array) made.count = static_cast<u32>(declared.count);
    if (type.kind == Type::Kind::opaque) {
      describe_opaque(type.id, made);
    } else {
      made.element = shader_.element_type(type.members.back());
      if (variable[0] == spv::StorageClassUniform &&
          !module_.decoration(type.id, spv::DecorationBufferBlock))
        made.uniform = block_of(type.id);
    }
    const auto alias = std::ranges::find(found_.bindings, made.slot, &Binding::slot);
    alias == found_.bindings.end() ? found_.bindings.push_back(std::move(made))
                                   : join_alias(*alias, made);
  }

  void describe_opaque(Id type, Binding& binding) const {
    const Word op = module_.definition(type).op;
    binding.kind = Binding::Kind::sampler;
    if (op == spv::OpTypeSampler) return;
    const ImageDeclaration& image = binding.image.emplace(declaration_of_image(shader_, type));
    binding.kind =
        op == spv::OpTypeImage || image.is_buffer ? Binding::Kind::image : Binding::Kind::combined;
    binding.read_only |= !image.is_storage;
  }

  // An image and a sampler on one binding are the halves of a combined one.
  void join_alias(Binding& first, const Binding& second) const {
    const auto sort_of = [](const Binding& binding) {
      return std::tuple(binding.kind == Binding::Kind::buffer, binding.uniform.has_value(),
                        binding.image && binding.image->is_storage,
                        binding.image && binding.image->is_buffer);
    };
    if (sort_of(first) != sort_of(second) || is_hlsl()) {
      if (!must_bind_all_ && !(first.is_used && second.is_used)) {
        if (second.is_used) first = second;
        return;
      }
      throw InputError("'{}' and '{}' of {} both have set {}, binding {}; give each its own{}",
                       first.name, second.name, module_.file(), first.slot.set, first.slot.binding,
                       is_hlsl() ? ", with [[vk::binding(N)]]" : "");
    }
    first.variables.push_back(second.variables.front());
    if (first.kind != second.kind) first.kind = Binding::Kind::combined;
    if (second.image && (!first.image || (!first.is_used && second.is_used)))
      first.image = second.image;
    if (second.count && first.count != 0U)
      first.count = second.count == 0U ? 0 : std::max(first.descriptors(), *second.count);
    first.read_only &= second.read_only;
    first.write_only &= second.write_only;
    first.is_used |= second.is_used;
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
    if (block.members.empty()) return module_.decoration(variable, decoration).has_value();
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
  std::size_t count = 0;
  for (const Binding& binding : bindings) count += binding.uniform ? binding.descriptors() : 0;
  return count;
}

std::size_t Interface::storage_buffer_count() const {
  std::size_t count = 0;
  for (const Binding& binding : bindings)
    count += binding.kind == Binding::Kind::buffer && !binding.uniform ? binding.descriptors() : 0;
  return count;
}

Interface reflect(const Shader& shader, const ShaderSettings& settings) {
  return Reflector(shader, true).reflect(settings);
}

Interface reflect_bindable(const Shader& shader) { return Reflector(shader, false).reflect({}); }

}  // namespace lanewise::vulkan
