#pragma once

#include "common/report/result.hpp"
#include "common/run/rig.hpp"

namespace lanewise {

// The rig's system, with each side's empty launch, copy bandwidth and self ratio measured.
System calibrate(Rig& rig);

}  // namespace lanewise
