#pragma once

#include "cuda/ptx/module.hpp"

namespace lanewise::cuda::ptx {

using SourceVariables = std::map<std::string_view, std::vector<SourceVariable>>;

// By the name of the array of local memory that holds them, from the DWARF in the sections
// .debug_abbrev and .debug_info. What cannot be understood there is left out.
SourceVariables read_source_variables(Excerpt abbreviations, Excerpt info, const std::string& file);

}  // namespace lanewise::cuda::ptx
