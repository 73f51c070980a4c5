#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/device.hpp"
#include "common/plan/element.hpp"
#include "vulkan/compiler.hpp"

namespace lanewise::vulkan {

// A variable on whose last member the shader calls .length().
struct MeasuredArray {
  u32 variable = 0;
  u32 stride = 0;
};

struct Binding {
  u32 set = 0;
  u32 number = 0;
  std::vector<MeasuredArray> measured;
};

// One scalar component of the push-constant block.
struct PushScalar {
  std::string name;
  ElementType type;
  u32 offset = 0;
};

// What a shader asks of whoever dispatches it.
struct Interface {
  std::vector<Binding> bindings;  // in order of set and number; two blocks may share one
  std::vector<PushScalar> push_scalars;
  u32 push_bytes = 0;
  u64 shared_bytes = 0;
  Dim3 local_size;
  std::map<u32, u32> specialization;  // by constant ID
  std::vector<u32> capabilities;
};

// As specialised for `block`, in the dimensions where the shader leaves its local size open.
Interface reflect(const Spirv& spirv, Dim3 block);

}  // namespace lanewise::vulkan
