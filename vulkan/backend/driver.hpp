#pragma once

#include "common/backend/backend.hpp"

namespace lanewise::vulkan {

// Throws Unsupported, with the reason, if there is no loader or no driver.
std::unique_ptr<Driver> load_driver(const DriverOptions& options);

}  // namespace lanewise::vulkan
