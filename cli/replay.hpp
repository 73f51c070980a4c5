#pragma once

#include "cli/commands.hpp"
#include "common/result/result.hpp"

namespace lanewise::cli {

// A command that runs the one case again, as it ran under `options` on `system`.
std::string replay_command(const RunOptions& options, const System& system, const Case& request,
                           bool portability);

}  // namespace lanewise::cli
