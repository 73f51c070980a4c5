#pragma once

#include "common/result/result.hpp"
#include "common/run/open_device.hpp"

namespace lanewise {

// The device's system, with each side's empty launch, copy bandwidth and self ratio measured.
System calibrate(OpenDevice& opened);

}  // namespace lanewise
