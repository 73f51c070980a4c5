#pragma once

#include "common/backend/variation.hpp"
#include "common/plan/plan.hpp"
#include "simulator/program/program.hpp"

namespace lanewise::sim {

struct LoweredKernel {
  Program program;
  std::size_t parameters = 0;

  // The symbols of the module's variables that it uses. A region's `argument` counts the kernel's
  // parameters and then these, and its `contents` are the variable's first.
  std::vector<std::string> variables;
};

// An instruction that the simulator does not cover stops the run by name, if a thread gets to it.
LoweredKernel lower_kernel(std::string_view ptx, const std::string& symbol, const Launch& launch,
                           const SimulatorOptions& options);

}  // namespace lanewise::sim
