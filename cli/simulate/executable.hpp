#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace lanewise::cli {

// The file that a shell would run for `word`. Throws InputError.
std::filesystem::path find_executable(const std::string& word);

// Why the simulator cannot see this program's CUDA kernels, with the cure; if that is so.
std::optional<std::string> cuda_obstacle(const std::filesystem::path& executable);

}  // namespace lanewise::cli
