// The simulator cannot know the last bits of what a GPU approximates, nor where its compiler fuses
// a multiply and an add, or cancels terms. These say when a verdict rests on them.
#pragma once

#include "verify/variations/simulated_run.hpp"

namespace lanewise {

// Whether every finding is a difference that such choices could make.
bool floats_could_explain(const SimulatedRun& run, std::span<const Finding> findings);

// Whether a run with no findings has one when the shader approximates as far as Vulkan permits.
bool approximation_could_break(const SimulatedRun& run);

}  // namespace lanewise
