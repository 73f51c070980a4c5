#pragma once

// A small case of an exercise, to read or to copy rather than to time.

#include "common/exercises/exercise.hpp"

namespace lanewise {

// Has 32 lanes and a desktop GPU's limits, for where no device is open.
Device nominal_device();

// The first default case on a CPU driver, with `n` cut down.
Settings specimen_params(const Variant& variant, Device device);

Plan specimen_plan(const Variant& variant, Device device);

}  // namespace lanewise
