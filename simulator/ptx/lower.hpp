#pragma once

#include "common/backend/variation.hpp"
#include "simulator/ptx/sources.hpp"
#include "simulator/ptx/variables.hpp"

namespace lanewise::sim {

struct KernelOptions {
  KernelSources sources;
  AddressOfVariable address_of;
  FloatChoices floats;
  bool keeps_every_line = false;  // for a trace
};

struct LoweredKernel {
  Program program;
  std::size_t parameters = 0;

  // The symbols of the module's variables that have regions. A region's `argument` counts the
  // kernel's parameters and then these.
  std::vector<std::string> variables;
};

// The result serves launches of any size. An instruction that the simulator does not cover stops
// the run by name, if a thread gets to it.
LoweredKernel lower_kernel(const cuda::ptx::Module& module, std::string_view symbol,
                           const KernelOptions& options);

}  // namespace lanewise::sim
