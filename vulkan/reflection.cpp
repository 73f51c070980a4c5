#include "vulkan/reflection.hpp"

#include <algorithm>
#include <array>
#include <spirv_cross/spirv_cross.hpp>

#include "common/error.hpp"
#include "vulkan/array_length.hpp"

namespace lanewise::vulkan {
namespace {

using spirv_cross::SPIRType;

ElementType element_type(const SPIRType& type) {
  using Kind = ElementType::Kind;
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
  explicit Reflector(const Spirv& spirv) : Compiler(spirv), measured_(measured_variables(spirv)) {}

  Interface reflect(Dim3 block) && {
    specialise(block);
    fold_vector_components();
    const spirv_cross::ShaderResources resources = get_shader_resources();
    if (!resources.uniform_buffers.empty() || !resources.storage_images.empty() ||
        !resources.sampled_images.empty() || !resources.separate_images.empty() ||
        !resources.separate_samplers.empty()) {
      throw InputError(
          "the shader has a uniform block, an image or a sampler; only storage buffers can be "
          "bound");
    }
    for (const auto& buffer : resources.storage_buffers) add_binding(buffer);
    std::ranges::sort(found_.bindings, {}, [](const Binding& binding) {
      return std::pair(binding.set, binding.number);
    });
    for (const auto& block_of_constants : resources.push_constant_buffers) {
      const SPIRType& type = get_type(block_of_constants.base_type_id);
      add_members(type, "", 0);
      found_.push_bytes = round_up(static_cast<u32>(get_declared_struct_size(type)), 4);
    }
    for (const auto variable : get_entry_point().interface_variables) {
      if (get_storage_class(variable) == spv::StorageClassWorkgroup)
        found_.shared_bytes += size_of(get_type_from_variable(variable));
    }
    for (const auto capability : get_declared_capabilities())
      found_.capabilities.push_back(capability);
    return std::move(found_);
  }

 private:
  void specialise(Dim3 block) {
    std::array<spirv_cross::SpecializationConstant, 3> open{};
    const u32 builtin = get_work_group_size_specialization_constants(open[0], open[1], open[2]);
    std::array size{block.x, block.y, block.z};
    for (u32 axis = 0; axis < size.size(); ++axis) {
      if (open.at(axis).id != 0) {
        const auto extent = static_cast<u32>(size.at(axis));
        found_.specialization[open.at(axis).constant_id] = extent;
        get_constant(open.at(axis).id).m.c[0].r[0].u32 = extent;
        if (builtin != 0) get_constant(builtin).m.c[0].r[axis].u32 = extent;
      } else {
        size.at(axis) = get_execution_mode_argument(spv::ExecutionModeLocalSize, axis);
      }
    }
    found_.local_size = {size[0], size[1], size[2]};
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

  void add_binding(const spirv_cross::Resource& buffer) {
    if (!get_type(buffer.type_id).array.empty()) {
      throw InputError("'{}' is an array of buffers, which cannot be bound", buffer.name);
    }
    const u32 set = get_decoration(buffer.id, spv::DecorationDescriptorSet);
    const u32 number = get_decoration(buffer.id, spv::DecorationBinding);
    const auto known = std::ranges::find_if(found_.bindings, [&](const Binding& other) {
      return other.set == set && other.number == number;
    });
    Binding& binding = known != found_.bindings.end()
                           ? *known
                           : found_.bindings.emplace_back(Binding{set, number});
    if (measured_.contains(buffer.id)) {
      const SPIRType& type = get_type(buffer.base_type_id);
      binding.measured.push_back(
          {buffer.id,
           type_struct_member_array_stride(type, static_cast<u32>(type.member_types.size() - 1))});
    }
  }

  void add_members(const SPIRType& parent, const std::string& prefix, u32 offset) {
    for (u32 member = 0; member < parent.member_types.size(); ++member) {
      add_scalars(parent.member_types[member], prefix + get_member_name(parent.self, member),
                  offset + type_struct_member_offset(parent, member));
    }
  }

  void add_scalars(u32 type_id, const std::string& name, u32 offset) {
    const SPIRType& type = get_type(type_id);
    if (!type.array.empty()) {
      const u32 stride = get_decoration(type_id, spv::DecorationArrayStride);
      for (u32 i = 0; i < extent(type, type.array.size() - 1); ++i) {
        add_scalars(type.parent_type, fmt::format("{}[{}]", name, i), offset + i * stride);
      }
    } else if (type.basetype == SPIRType::Struct) {
      add_members(type, name + ".", offset);
    } else if (type.columns > 1) {
      throw InputError("push constant '{}' is a matrix; declare it as an array of vectors", name);
    } else {
      const ElementType element = element_type(type);
      for (u32 i = 0; i < type.vecsize; ++i) {
        found_.push_scalars.push_back(
            {type.vecsize > 1 ? fmt::format("{}.{}", name, "xyzw"[i]) : name, element,
             offset + i * static_cast<u32>(element.size)});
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
    for (const auto member : type.member_types) bytes += size_of(get_type(member));
    for (std::size_t dimension = 0; dimension < type.array.size(); ++dimension)
      bytes *= extent(type, dimension);
    return bytes;
  }

  std::set<u32> measured_;
  Interface found_;
};

}  // namespace

Interface reflect(const Spirv& spirv, Dim3 block) {
  try {
    return Reflector(spirv).reflect(block);
  } catch (const spirv_cross::CompilerError& error) {
    throw InputError("the shader's SPIR-V cannot be read: {}", error.what());
  }
}

}  // namespace lanewise::vulkan
