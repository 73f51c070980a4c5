#pragma once

#include "common/result/result.hpp"
#include "common/run/open_device.hpp"
#include "course/selection/selection.hpp"

namespace lanewise {

// One kernel or shader, as one compiler made it.
struct Disassembly {
  std::string what;      // the case
  std::size_t pass = 0;  // Those of one pass belong side by side.
  std::string kernel;
  std::string side;  // "CUDA, sm_90", "32 lanes"
  std::string text;
  std::string problem;  // why there is no text
  std::vector<Figure> figures;
};

// Both sides of each pass that the selection has, on the chosen GPU. With no GPU, the kernels are
// planned and compiled for an H100. Equal passes appear once.
std::vector<Disassembly> disassemble(const Languages& languages, const DeviceOptions& options,
                                     const Selection& selection);

// The shaders at each width of the AMD chip that RADV has been told to compile for.
std::vector<Disassembly> disassemble_for_radv(const Languages& languages,
                                              const Selection& selection);

// Sets the result's `differences` if its ratio is beyond 1.1 either way. `stats` has an entry for
// each launch.
void add_differences(const OpenDevice& opened, const Plan& plan,
                     const PerApi<std::vector<KernelStats>>& stats, Result& result);

}  // namespace lanewise
