#pragma once

#include "cli/commands.hpp"

namespace lanewise::cli {

// A manifest, to be kept in the options' folder, for a kernel, a shader or both, which stay where
// they are. What reflection cannot tell, such as sizes, is a guess marked CHECK.
std::string draft_manifest(const NewOptions& options);

}  // namespace lanewise::cli
