#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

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
  Slot slot;
  std::string name;
  ElementType element;  // of its last member
  bool read_only = false;
  bool write_only = false;
  std::vector<Id> variables;
  std::optional<Block> uniform;  // else it is a storage buffer
  std::vector<MeasuredArray> measured;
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
  [[nodiscard]] std::size_t uniform_count() const;
};

// Throws InputError for a shader that has anything but buffers to bind.
Interface reflect(const Shader& shader, const ShaderSettings& settings);

// Leaves out images, samplers and arrays of buffers, which a shader may have and never use.
Interface reflect_buffers(const Shader& shader);

}  // namespace lanewise::vulkan
