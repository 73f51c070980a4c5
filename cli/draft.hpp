#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lanewise::cli {

// A manifest, to be kept in `folder`, for a kernel and a shader that stay where they are. What
// reflection cannot tell, such as sizes, is a guess marked CHECK.
std::string draft_manifest(const std::vector<std::string>& sources,
                           const std::filesystem::path& folder);

}  // namespace lanewise::cli
