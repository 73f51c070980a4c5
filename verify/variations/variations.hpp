// The simulator's part of --portability.
#pragma once

#include "verify/variations/width_run.hpp"

namespace lanewise {

struct Variations {
  std::vector<WidthRun> widths;  // The first has the snapshot, if that is of the case's own size.
  Portability others;            // what the other variations found, and what is common to all
  std::set<u32> unsafe_widths;   // at which a real device could crash or hang
  bool is_full_size = true;      // and no sample
  bool has_stored = true;
};

// Runs the shader at each width, and with each other choice that the profile leaves to a GPU.
Variations simulate_variations(const OpenDevice& opened, const Case& request,
                               const std::string& profile);

}  // namespace lanewise
