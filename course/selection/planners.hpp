#pragma once

#include "common/run/variant.hpp"

namespace lanewise {

// The one for a user's pair, or for the course. A case does not carry it to another process.
const Planner& planner_of(const Case& request);

}  // namespace lanewise
