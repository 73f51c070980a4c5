#pragma once

#include "cli/commands.hpp"
#include "course/lessons/copy_out.hpp"

namespace lanewise::cli {

// Writes none of them if one is there already.
void write_new_files(const PairFiles& files, const std::filesystem::path& folder);

// What `--device` names, or else the simulator.
Device device_or_simulator(const NewOptions& options);

// `new --assignment`.
ExitCode new_assignment(const NewOptions& options);

}  // namespace lanewise::cli
