#pragma once

#include <optional>

#include "runtime/vulkan/tables.hpp"

namespace lanewise::runtime::icd {

// Only in a process that `lanewise simulate` started.
bool has_device();

// Null for a command that is not of Vulkan 1.3 or an offered extension, or not of that level.
PFN_vkVoidFunction find_command(const char* name, std::optional<Level> level);

}  // namespace lanewise::runtime::icd
