#pragma once

#include <span>
#include <vector>

#include "verify/pair/manifest.hpp"

namespace lanewise {

// The manifest's passes with their repeats written out. `buffers` need only their sizes.
std::vector<Pass> plan_passes(const Manifest& manifest, const Settings& scope,
                              std::span<const Buffer> buffers);

}  // namespace lanewise
