#pragma once

// A module's __device__ and __constant__ variables, which outlast a launch.

#include <functional>

#include "cuda/ptx/module.hpp"
#include "simulator/program/program.hpp"

namespace lanewise::sim {

struct DeviceVariable {
  std::string symbol;
  std::string name;  // as the source has it
  Space space = Space::buffer;
  u64 size = 0;
  bool is_managed = false;
};

using AddressOfVariable = std::function<u64(std::string_view symbol)>;

// Without those that are only declared, and without texture and surface references.
std::vector<DeviceVariable> device_variables(const cuda::ptx::Module& module);

// Throws Unsupported if the initializer names what the module does not define.
Bytes first_contents(const cuda::ptx::Module& module, std::string_view symbol,
                     const AddressOfVariable& address_of);

namespace ptx {

bool is_device_variable(const cuda::ptx::Variable& variable);

// The last name in a mangled one: `tile` of a kernel's own __shared__ array.
std::string plain_name(std::string_view symbol);

// It is only ever compared, and is the same for all of a module's kernels.
u64 address_of_routine(const cuda::ptx::Module& module, const cuda::ptx::Routine& routine);

}  // namespace ptx
}  // namespace lanewise::sim
