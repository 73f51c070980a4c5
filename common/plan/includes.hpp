#pragma once

#include "common/plan/code.hpp"

namespace lanewise {

// The files that each included name could mean.
using IncludedFiles = std::map<std::string, std::set<std::filesystem::path>>;

// Reads the files that the `#include` lines name, whatever `#if` they are under. Only a compiler
// can tell which count, or follow a name that a macro gives.
IncludedFiles scan_includes(const Code& code);

}  // namespace lanewise
