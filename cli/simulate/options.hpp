#pragma once

#include "common/error.hpp"
#include "runtime/channel/settings.hpp"

namespace lanewise::cli {

constexpr u64 kMostOutputBytes = 16 << 20;  // in an `output_file`

struct SimulateOptions {
  std::vector<std::string> command;
  std::vector<std::string> defines;  // for a .cu
  std::vector<std::string> include;
  runtime::RunSettings settings;  // but for their `lanes`
  std::vector<u32> lanes;
  bool portability = false;
  bool details = false;
  bool is_optimised = true;  // a .cu
  std::optional<double> timeout_seconds;
  std::optional<std::string> json;
  std::optional<std::string> junit;
  std::optional<std::string> baseline;
  std::optional<std::string> coverage;
  // If set, it runs in the file's folder with no input, and its output goes there and nowhere else.
  std::optional<std::filesystem::path> output_file;
};

ExitCode simulate(const SimulateOptions& options);

}  // namespace lanewise::cli
