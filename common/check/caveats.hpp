#pragma once

#include <string>
#include <vector>

#include "common/device.hpp"
#include "common/plan/demands.hpp"

namespace lanewise {

// The driver's own faults that shaders with these habits could have met.
std::vector<std::string> driver_caveats(const Device& device, const std::set<Habit>& habits);

}  // namespace lanewise
