#pragma once

// A small case of an exercise, to read or to copy rather than to time.

#include "course/exercises/exercise.hpp"

namespace lanewise {

// For where no device is open: 32 lanes and a desktop's limits, with a CPU driver's small sizes.
Device nominal_device();

// The first default case on a CPU driver, with `n` cut down.
Settings small_params(const Variant& variant, Device device);

Plan small_plan(const Variant& variant, const Device& device);
Plan small_plan(const Variant& variant, Device device, const Settings& params);

// With its sizes halved until it launches only a few blocks, so that a class is graded quickly.
// They come out odd, so that a missing guard shows.
Variant with_few_blocks(Variant variant, const Device& device);

bool is_a_size(const Param& param);

}  // namespace lanewise
