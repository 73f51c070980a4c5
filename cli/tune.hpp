#pragma once

#include "cli/commands.hpp"

namespace lanewise::cli {

struct TuneOptions {
  std::vector<std::string> what;
  std::vector<std::string> sets;  // sizes to tune for, in place of the usual ones
  DeviceOptions device;
  bool details = false;
};

ExitCode tune(const TuneOptions& options);

}  // namespace lanewise::cli
