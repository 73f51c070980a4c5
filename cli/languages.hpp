#pragma once

#include "common/backend/backend.hpp"

namespace lanewise::cli {

// Each side's front end and drivers.
const Languages& languages();

}  // namespace lanewise::cli
