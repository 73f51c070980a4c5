#include "vulkan/frontend/images.hpp"

namespace lanewise::vulkan {

ImageDeclaration declaration_of_image(const Shader& shader, Id type) {
  const Module& module = shader.module();
  const Instruction& outer = module.definition(type);
  const Instruction& image =
      outer.op == spv::OpTypeSampledImage ? module.definition(outer[0]) : outer;
  if (image.op != spv::OpTypeImage) module.fail("an image's operand is no image");
  const Word kind = image[1];
  ImageDeclaration declared{.dimensions = kind <= spv::Dim3D ? kind + 1 : 1,
                            .is_layered = image[3] != 0,
                            .is_buffer = kind == spv::DimBuffer,
                            .is_storage = image[5] == 2,
                            .numbers = image[0],
                            .element = shader.element_type(image[0]),
                            .format = TexelFormat::of_spirv(image[6])};
  if (kind == spv::DimCube) {
    declared.uncovered = "cube maps";
  } else if (image[4] != 0) {
    declared.uncovered = "multisampled images";
  } else if ((kind > spv::Dim3D && !declared.is_buffer) ||
             (kind == spv::Dim3D && declared.is_layered)) {
    declared.uncovered = "this kind of image";
  }
  return declared;
}

ImageView view_for(const ImageDeclaration& declared, const std::string& name,
                   const Buffer& buffer) {
  if (!declared.uncovered.empty())
    throw Unsupported("a pair cannot have {}, which '{}' needs", declared.uncovered, name);
  const ImageShape& shape = buffer.image.value();
  const TexelFormat& format = *shape.format;
  const auto refuse = [&](std::string_view wanted) {
    throw InputError("the shader's '{}' is {}, and is given '{}', which is {}", name, wanted,
                     buffer.name, format.name);
  };
  if (declared.is_storage && declared.format != nullptr && declared.format != &format)
    refuse(declared.format->name);
  const bool has_sign = declared.element.kind == ElementType::Kind::signed_integer;
  if (declared.element.is_float() == format.is_integer() ||
      (format.is_integer() && has_sign != (format.numbers == TexelFormat::Numbers::sint)) ||
      (declared.element.size == sizeof(u64)) != format.is_wide)
    refuse("of " + declared.element.name());
  if (declared.is_buffer) return ImageView::of_buffer(format, shape.texels());
  auto view = ImageView::of_shape(shape, declared.dimensions, declared.is_layered);
  if (!view) {
    throw InputError("the shader's '{}' is a {}D {}, and the size of '{}' has {} axes", name,
                     declared.dimensions, declared.is_layered ? "array" : "image", buffer.name,
                     shape.size.size());
  }
  return *std::move(view);
}

}  // namespace lanewise::vulkan
