#pragma once

#include "common/plan/plan.hpp"

namespace lanewise {

// Refuses buffers that cannot be held, before the time is spent to fill them. Throws Unsupported if
// they are too large for the device, and EnvironmentError if they are for the host.
void require_room(std::span<const Buffer> buffers, const Device& device);

}  // namespace lanewise
