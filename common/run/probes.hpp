#pragma once

#include "common/backend/backend.hpp"

namespace lanewise {

// The backend's device, with what running small kernels showed in place of what it claims.
// Sets `problem` if its subgroups are not as wide as it says.
Device probe(Backend& backend);

}  // namespace lanewise
