#pragma once

#include <string>
#include <vector>

#include "common/data/element.hpp"
#include "common/plan/kernel_stats.hpp"

namespace lanewise {

struct Figure {
  std::string name;
  u64 value = 0;
};

// What a GPU runs for one kernel or shader. A driver gives either its text or its bytes.
struct MachineCode {
  std::string text;
  std::string binary;  // NVIDIA's, which only the CUDA Toolkit can read
  std::string target;  // "sm_90", where that is known
  std::vector<Figure> figures;
};

// The registers, shared memory and stack.
inline std::vector<Figure> figures_of(const KernelStats& stats) {
  return {{"registers", stats.registers.value_or(0)},
          {"shared bytes", stats.shared_bytes.value_or(0)},
          {"stack bytes", stats.stack_bytes.value_or(0)}};
}

}  // namespace lanewise
