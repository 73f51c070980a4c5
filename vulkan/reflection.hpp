#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/plan/plan.hpp"
#include "vulkan/compiler.hpp"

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
  std::set<std::string> features;
  std::set<std::string> extensions;  // of SPIR-V

  [[nodiscard]] u32 set_count() const {
    return bindings.empty() ? 0 : bindings.back().slot.set + 1;
  }
  [[nodiscard]] std::size_t uniform_count() const;
};

// As specialised by the launch's constants, and by its block in the dimensions where the shader
// leaves its local size open.
Interface reflect(const Spirv& spirv, const Launch& launch);

}  // namespace lanewise::vulkan
