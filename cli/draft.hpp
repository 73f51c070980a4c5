#pragma once

#include "cli/commands.hpp"

namespace lanewise::cli {

// A manifest, to be kept in the options' folder, for a kernel, a shader or both, which stay where
// they are. What reflection cannot tell, such as sizes, is a guess marked CHECK.
std::string draft_manifest(const NewOptions& options);

// The manifest in the options' folder with their one source added, if it has a single pass that
// lacks that side, as a captured one does.
std::optional<std::string> with_other_side(const NewOptions& options);

}  // namespace lanewise::cli
