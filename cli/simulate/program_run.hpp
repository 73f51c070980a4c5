#pragma once

#include "cli/simulate/options.hpp"
#include "common/io/temp_folder.hpp"
#include "runtime/channel/journal.hpp"

namespace lanewise::cli {

struct Program {
  std::string name;  // for results
  std::filesystem::path executable;
};

// One run of a program, at one width.
struct ProgramOutcome {
  u32 lanes = 0;
  Result result;
  std::vector<runtime::KernelCount> kernels;
  std::string ending;  // how it failed, if it did: "exited with code 2"
  std::vector<Finding> stale_reads;
  bool is_weak = false;  // as its settings were
  bool depends_on_order = false;
  bool has_opened_vulkan = false;
  bool was_interrupted = false;
};

// Finds it, or builds it in `scratch`.
Program prepare_program(const SimulateOptions& options, const TempFolder& scratch);

ProgramOutcome run_program(const Program& program, const SimulateOptions& options,
                           const runtime::RunSettings& settings);

}  // namespace lanewise::cli
