#pragma once

#include <map>
#include <span>

#include "verify/pair/manifest.hpp"

namespace lanewise {

// Runs the manifest's `reference` on the buffers' first contents, and returns the outputs that it
// wrote, by name. Throws InputError, with what it printed, if it fails or writes none.
std::map<std::string, Array> run_reference(const Manifest& manifest, const Settings& params,
                                           std::span<const Buffer> buffers);

}  // namespace lanewise
