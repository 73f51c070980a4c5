#pragma once

// What a shader declares of an image, and how a plan's image meets that.

#include "common/data/image_view.hpp"
#include "vulkan/frontend/shader.hpp"

namespace lanewise::vulkan {

struct ImageDeclaration {
  u32 dimensions = 2;
  bool is_layered = false;
  bool is_buffer = false;
  bool is_storage = false;  // else it is sampled
  Id numbers = 0;           // the type of a channel
  ElementType element;      // the same
  const TexelFormat* format = nullptr;
  std::string uncovered;  // "cube maps"
};

// For the type of an image, or of a sampled image.
ImageDeclaration declaration_of_image(const Shader& shader, Id type);

// Throws InputError unless the shader's `name` can be given that buffer, and Unsupported for a
// kind of image that no plan has.
ImageView view_for(const ImageDeclaration& declared, const std::string& name, const Buffer& buffer);

}  // namespace lanewise::vulkan
