#pragma once

#include "common/plan/code.hpp"

namespace lanewise {

// The files that each included name could mean.
using IncludedFiles = std::map<std::string, std::set<std::filesystem::path>>;

// Reads the files that the `#include` lines could name, under any `#if` and through any macro. Only
// a compiler can tell which of them count.
IncludedFiles scan_includes(const Code& code);

}  // namespace lanewise
