#pragma once

// For exercises that are limited by arithmetic. Their threads start from a short table of seeds,
// so the reference computes one period of the output and repeats it.

#include <span>
#include <vector>

#include "common/plan/builder.hpp"

namespace lanewise {

constexpr u32 kSeeds = 1024;

// As in lanes.cuh and lanes.glsl.
constexpr u32 churn(u32 value, u32 salt) { return (value ^ (value >> 15)) * 0x2c1b3c6dU + salt; }

constexpr u32 churn_repeatedly(u32 value, u32 salt, u32 steps) {
  for (u32 step = 0; step < steps; ++step) value = churn(value, salt);
  return value;
}

inline std::span<const u32> add_seeds(PlanBuilder& plan) {
  return plan.input<u32>("seeds", kSeeds, random_words());
}

// output[i] = compute(i % period)
template <class Compute>
void fill_periodically(std::span<u32> output, std::size_t period, const Compute& compute) {
  for (std::size_t i = 0; i < output.size(); ++i)
    output[i] = i < period ? compute(static_cast<u32>(i)) : output[i - period];
}

}  // namespace lanewise
