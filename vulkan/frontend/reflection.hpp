#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "vulkan/frontend/images.hpp"
#include "vulkan/frontend/needs.hpp"
#include "vulkan/frontend/shader.hpp"

namespace lanewise::vulkan {

// A variable on whose last member the shader calls .length().
struct MeasuredArray {
  u32 variable = 0;
  u32 stride = 0;
};

// One scalar component of a block.
struct Member {
  std::string name;
  ElementType type;
  u32 offset = 0;
};

// A uniform block, or the push constants.
struct Block {
  std::vector<Member> members;
  u32 bytes = 0;
};

struct Binding {
  enum class Kind { buffer, image, sampler, combined };

  Slot slot;
  std::string name;
  ElementType element;  // of its last member
  bool read_only = false;
  bool write_only = false;
  std::vector<Id> variables;
  std::optional<Block> uniform;  // else it is a storage buffer
  std::vector<MeasuredArray> measured;
  Kind kind = Kind::buffer;
  std::optional<ImageDeclaration> image;
  std::optional<u32> count;  // of an array of descriptors; 0 if the host decides
  bool is_used = false;      // by the entry point

  // Whether the simulator is given handles for it, and not a buffer's bytes.
  [[nodiscard]] bool has_handles() const { return kind != Kind::buffer || count; }
  [[nodiscard]] bool is_writable() const {
    return !read_only && !uniform && (image ? image->is_storage : kind == Kind::buffer);
  }
  [[nodiscard]] u32 descriptors() const { return std::max(count.value_or(1), 1U); }
};

// What a shader asks of whoever dispatches it.
struct Interface {
  std::string entry_point;
  std::vector<Binding> bindings;  // in order of set and number; two blocks may share one
  Block push_constants;
  u64 shared_bytes = 0;
  Dim3 local_size;
  std::map<u32, Element> specialization;  // by constant ID
  std::vector<Need> needs;
  std::set<MatrixShape> matrix_shapes;  // of the products that subgroups form
  bool width_may_vary = false;          // from one dispatch to the next, unless one is required

  [[nodiscard]] u32 set_count() const {
    return bindings.empty() ? 0 : bindings.back().slot.set + 1;
  }
  // Of descriptors.
  [[nodiscard]] std::size_t uniform_count() const;
  [[nodiscard]] std::size_t storage_buffer_count() const;
};

// Throws Unsupported for a shader with a kind of descriptor that cannot be bound.
Interface reflect(const Shader& shader, const ShaderSettings& settings);
// Leaves those out, since a shader may have one and never use it.
Interface reflect_bindable(const Shader& shader);

}  // namespace lanewise::vulkan
