#pragma once

#include "cuda/ptx/module.hpp"

namespace lanewise::cuda::ptx {

struct SourceVariables {
  std::map<std::string_view, std::vector<SourceVariable>>
      in_memory;                                          // by the array of local memory
  std::map<std::string, RegisterVariables> in_registers;  // by the routine
};

// From the DWARF in the sections .debug_abbrev, .debug_info and .debug_loc. What cannot be
// understood there is left out.
SourceVariables read_source_variables(Excerpt abbreviations, Excerpt info, Excerpt locations,
                                      const std::string& file);

}  // namespace lanewise::cuda::ptx
