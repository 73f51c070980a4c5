#pragma once

#include "common/backend/backend.hpp"

namespace lanewise::cuda {

// Throws Unsupported, with the reason, if there is no NVIDIA driver or GPU.
std::unique_ptr<Driver> load_driver();

}  // namespace lanewise::cuda
