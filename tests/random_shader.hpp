#pragma once

#include "tests/one_launch.hpp"

namespace lanewise::test {

// A shader with no race and no undefined value, made of random branches, loops, calls, shared
// memory and subgroup operations, with its input. Threads go by their subgroup and lane, and floats
// hold small whole numbers, so that every device of one width must give the same bits. It uses only
// what `device` offers.
OneLaunch random_shader(u64 seed, const Device& device);

}  // namespace lanewise::test
