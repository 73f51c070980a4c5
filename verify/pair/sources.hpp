#pragma once

#include "verify/pair/manifest.hpp"

namespace lanewise {

// A user's kernel or shader, whose `#include`s are looked for beside it and then in `include`.
Code load_code(const LaunchSpec& side);

}  // namespace lanewise
