#include "vulkan/reflection.hpp"

#include <algorithm>
#include <array>
#include <spirv_cross/spirv_cross.hpp>

#include "common/error.hpp"
#include "vulkan/array_length.hpp"
#include "vulkan/features.hpp"

namespace lanewise::vulkan {
namespace {

using spirv_cross::SPIRType;

ElementType element_type(const SPIRType& type) {
  using Kind = ElementType::Kind;
  if (type.basetype == SPIRType::Struct) return {};
  const std::size_t size = type.basetype == SPIRType::Boolean ? 4 : type.width / 8;
  switch (type.basetype) {
    case SPIRType::Half:
    case SPIRType::Float:
    case SPIRType::Double: return {Kind::floating, size};
    case SPIRType::SByte:
    case SPIRType::Short:
    case SPIRType::Int:
    case SPIRType::Int64: return {Kind::signed_integer, size};
    default: return {Kind::unsigned_integer, size};
  }
}

// Derived, because evaluating an array size that depends on specialization is not public.
class Reflector : private spirv_cross::Compiler {
 public:
  Reflector(const Spirv& spirv, const Launch& launch)
      : Compiler(spirv),
        launch_(launch),
        shader_(launch.code.source.name),
        measured_(measured_variables(spirv)) {}

  Interface reflect() && {
    if (get_execution_model() != spv::ExecutionModelGLCompute) {
      throw InputError("{} is not a compute shader", shader_);
    }
    found_.entry_point = get_entry_point().orig_name;
    specialise_local_size();
    specialise_constants();
    fold_vector_components();
    add_resources();
    ir.for_each_typed_id<spirv_cross::SPIRVariable>([&](u32 id, const auto& variable) {
      if (variable.storage == spv::StorageClassWorkgroup)
        found_.shared_bytes += size_of(get_type_from_variable(id));
    });
    add_features();
    return std::move(found_);
  }

 private:
  void specialise_local_size() {
    std::array<spirv_cross::SpecializationConstant, 3> open{};
    const u32 builtin = get_work_group_size_specialization_constants(open[0], open[1], open[2]);
    std::array size{launch_.block.x, launch_.block.y, launch_.block.z};
    for (u32 axis = 0; axis < size.size(); ++axis) {
      if (open.at(axis).id != 0) {
        found_.specialization[open.at(axis).constant_id] = {ElementType::of<u32>(), size.at(axis)};
        if (builtin != 0)
          get_constant(builtin).m.c[0].r[axis].u32 = static_cast<u32>(size.at(axis));
      } else {
        size.at(axis) = get_execution_mode_argument(spv::ExecutionModeLocalSize, axis);
      }
    }
    found_.local_size = {size[0], size[1], size[2]};
  }

  void specialise_constants() {
    const auto declared = get_specialization_constants();
    for (const auto& [id, number] : launch_.shader.constants) {
      const auto* constant =
          std::ranges::find(declared, id, &spirv_cross::SpecializationConstant::constant_id);
      if (constant == declared.end()) {
        throw InputError("{} has no specialization constant {}", shader_, id);
      }
      const ElementType type = element_type(get_type(get_constant(constant->id).constant_type));
      const auto element = Element::nearest(type, number);
      if (!element) {
        throw InputError("constant {} of {} is {} and is given {}", id, shader_, type.name(),
                         static_cast<double>(number));
      }
      if (found_.specialization.try_emplace(id, *element).first->second.bits != element->bits) {
        throw InputError("constant {} of {} is its local size, and differs from the block", id,
                         shader_);
      }
    }
    for (const auto& constant : declared) {
      const auto value = found_.specialization.find(constant.constant_id);
      if (value != found_.specialization.end())
        get_constant(constant.id).m.c[0].r[0].u64 = value->second.bits;
    }
  }

  void add_resources() {
    const spirv_cross::ShaderResources resources = get_shader_resources();
    if (!resources.storage_images.empty() || !resources.sampled_images.empty() ||
        !resources.separate_images.empty() || !resources.separate_samplers.empty()) {
      throw InputError("{} has an image or a sampler; only buffers can be bound", shader_);
    }
    for (const auto& buffer : resources.storage_buffers) add_binding(buffer);
    for (const auto& buffer : resources.uniform_buffers)
      add_binding(buffer).uniform = block_of(buffer);
    std::ranges::sort(found_.bindings, {}, &Binding::slot);
    for (const auto& block : resources.push_constant_buffers)
      found_.push_constants = block_of(block);
  }

  void add_features() {
    constexpr u32 kSpirvOfVulkan13 = 0x10600;
    for (const auto capability : get_declared_capabilities()) {
      if (const auto feature = feature_for_capability(capability))
        found_.features.emplace(*feature);
    }
    if (get_entry_point().flags.get(spv::ExecutionModeLocalSizeId) ||
        ir.get_spirv_version() >= kSpirvOfVulkan13) {
      found_.features.insert("maintenance4");
    }
    if (get_entry_point().flags.get(spv::ExecutionModeSubgroupUniformControlFlowKHR)) {
      found_.features.insert("shaderSubgroupUniformControlFlow");
    }
    if (launch_.shader.subgroup_size) found_.features.insert("subgroupSizeControl");
    if (launch_.shader.full_subgroups == true) found_.features.insert("computeFullSubgroups");
    found_.extensions.insert(get_declared_extensions().begin(), get_declared_extensions().end());
  }

  // SPIRV-Cross evaluates arithmetic on constants, but not the `.x` of gl_WorkGroupSize.x.
  void fold_vector_components() {
    for (u32 id = 0; id < ir.ids.size(); ++id) {
      const auto* operation = maybe_get<spirv_cross::SPIRConstantOp>(id);
      if (operation == nullptr || operation->opcode != spv::OpCompositeExtract) continue;
      const auto* vector = maybe_get<spirv_cross::SPIRConstant>(operation->arguments[0]);
      if (vector == nullptr || operation->arguments[1] >= vector->vector_size()) continue;
      const u32 type = operation->basetype;
      const u32 value = vector->scalar(0, operation->arguments[1]);
      ir.ids[id].set_allow_type_rewrite();
      set<spirv_cross::SPIRConstant>(id, type, value, false);
    }
  }

  Binding& add_binding(const spirv_cross::Resource& buffer) {
    if (!get_type(buffer.type_id).array.empty()) {
      throw InputError("'{}' of {} is an array of buffers, which cannot be bound", buffer.name,
                       shader_);
    }
    const Slot slot{get_decoration(buffer.id, spv::DecorationDescriptorSet),
                    get_decoration(buffer.id, spv::DecorationBinding)};
    const SPIRType& type = get_type(buffer.base_type_id);
    const auto last = static_cast<u32>(type.member_types.size() - 1);
    if (std::ranges::count(found_.bindings, slot, &Binding::slot) == 0) {
      const std::string& member = get_member_name(type.self, last);
      const spirv_cross::Bitset flags = get_buffer_block_flags(buffer.id);
      found_.bindings.push_back({.slot = slot,
                                 .name = last == 0 && !member.empty() ? member : buffer.name,
                                 .element = element_type(get_type(type.member_types[last])),
                                 .read_only = flags.get(spv::DecorationNonWritable),
                                 .write_only = flags.get(spv::DecorationNonReadable)});
    }
    Binding& binding = *std::ranges::find(found_.bindings, slot, &Binding::slot);
    if (measured_.contains(buffer.id)) {
      binding.measured.push_back({buffer.id, type_struct_member_array_stride(type, last)});
    }
    return binding;
  }

  // Where the columns and the rows of a matrix lie. A vector is one column.
  struct Strides {
    u32 column = 0;
    u32 row = 0;  // 0 if they are packed
  };

  [[nodiscard]] Block block_of(const spirv_cross::Resource& resource) const {
    Block block;
    add_members(get_type(resource.base_type_id), "", 0, block);
    for (const Member& member : block.members) {
      block.bytes =
          std::max(block.bytes, round_up(member.offset + static_cast<u32>(member.type.size), 4));
    }
    const auto declared = get_declared_struct_size(get_type(resource.base_type_id));
    block.bytes = std::max(block.bytes, round_up(static_cast<u32>(declared), 4));
    return block;
  }

  void add_members(const SPIRType& parent, const std::string& prefix, u32 offset,
                   Block& block) const {
    for (u32 member = 0; member < parent.member_types.size(); ++member) {
      Strides strides;
      if (has_member_decoration(parent.self, member, spv::DecorationMatrixStride)) {
        strides.column = type_struct_member_matrix_stride(parent, member);
      }
      if (has_member_decoration(parent.self, member, spv::DecorationRowMajor)) {
        strides = {get_type(parent.member_types[member]).width / 8, strides.column};
      }
      const std::string& name = get_member_name(parent.self, member);
      add_scalars(parent.member_types[member],
                  prefix + (name.empty() ? fmt::format("m{}", member) : name),
                  offset + type_struct_member_offset(parent, member), strides, block);
    }
  }

  void add_scalars(u32 type_id, const std::string& name, u32 offset, Strides strides,
                   Block& block) const {
    const SPIRType& type = get_type(type_id);
    if (!type.array.empty()) {
      const u32 stride = get_decoration(type_id, spv::DecorationArrayStride);
      for (u32 i = 0; i < extent(type, type.array.size() - 1); ++i) {
        add_scalars(type.parent_type, fmt::format("{}[{}]", name, i), offset + i * stride, strides,
                    block);
      }
    } else if (type.pointer) {
      block.members.push_back({name, ElementType::of<u64>(), offset});
    } else if (type.basetype == SPIRType::Struct) {
      add_members(type, name + ".", offset, block);
    } else if (type.columns > 1) {
      for (u32 i = 0; i < type.columns; ++i) {
        add_scalars(type.parent_type, fmt::format("{}[{}]", name, i), offset + i * strides.column,
                    strides, block);
      }
    } else {
      const ElementType element = element_type(type);
      const u32 stride = strides.row != 0 ? strides.row : static_cast<u32>(element.size);
      for (u32 i = 0; i < type.vecsize; ++i) {
        block.members.push_back({type.vecsize > 1 ? fmt::format("{}.{}", name, "xyzw"[i]) : name,
                                 element, offset + i * stride});
      }
    }
  }

  [[nodiscard]] u32 extent(const SPIRType& type, std::size_t dimension) const {
    const u32 size = type.array[dimension];
    return type.array_size_literal[dimension] ? size : evaluate_constant_u32(size);
  }

  // Without padding, which is the driver's choice.
  [[nodiscard]] u64 size_of(const SPIRType& type) const {
    u64 bytes = type.basetype == SPIRType::Struct
                    ? 0
                    : element_type(type).size * type.vecsize * type.columns;
    if (type.storage == spv::StorageClassPhysicalStorageBuffer) return sizeof(u64);
    for (const auto member : type.member_types) bytes += size_of(get_type(member));
    for (std::size_t dimension = 0; dimension < type.array.size(); ++dimension)
      bytes *= extent(type, dimension);
    return bytes;
  }

  const Launch& launch_;
  const std::string& shader_;
  std::set<u32> measured_;
  Interface found_;
};

}  // namespace

std::size_t Interface::uniform_count() const {
  return std::ranges::count_if(bindings,
                               [](const Binding& binding) { return binding.uniform.has_value(); });
}

Interface reflect(const Spirv& spirv, const Launch& launch) {
  try {
    return Reflector(spirv, launch).reflect();
  } catch (const spirv_cross::CompilerError& error) {
    throw InputError("the SPIR-V of {} cannot be read: {}", launch.code.source.name, error.what());
  }
}

}  // namespace lanewise::vulkan
