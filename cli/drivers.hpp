#pragma once

#include "common/backend.hpp"

namespace lanewise::cli {

// The DriverLoader for the real APIs.
std::unique_ptr<Driver> load_driver(Api api, const DriverOptions& options);

}  // namespace lanewise::cli
