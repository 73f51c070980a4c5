#pragma once

#include "cuda/ptx/module.hpp"

namespace lanewise::cuda::ptx {

// Each name of a variable or a label is looked up in the braces around it.
Body read_body(const Routine& routine, const std::string& file);

}  // namespace lanewise::cuda::ptx
