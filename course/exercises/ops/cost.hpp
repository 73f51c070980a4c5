#pragma once

// What one operation costs, from the times of chains of it. docs/timing.md has the method.

#include "course/exercises/exercise.hpp"

namespace lanewise::ops {

// For a plan with that many operations in its chain. Its controls must be the chain at twice the
// length, and then the loop without the operation at both lengths.
Facts cost_facts(const Observation& seen, double operations);

UnitCost read_cost(const Facts& facts);

}  // namespace lanewise::ops
