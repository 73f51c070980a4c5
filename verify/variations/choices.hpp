// Which runs --portability makes. A choice is left out only where it cannot change what the shader
// does, and the choices are not crossed with one another.
#pragma once

#include "verify/variations/simulated_run.hpp"

namespace lanewise {

// One way in which a GPU may differ from the first run.
struct Choice {
  Variation variation;
  FindingKind kind = FindingKind::width_dependent;
  std::string name;  // "with lanes by columns"; empty for another width
};

// The first is for the first run.
std::vector<u32> widths_for(const Case& request);

// The other widths come first.
std::vector<Choice> choices_after(const SimulatedRun& first, bool is_core);

// The other ways in which a GPU may compute floats. Between them, the first two bracket the result
// of each approximate instruction.
std::span<const FloatChoices> float_doubts();

// Each part of a choice of floats by itself, to tell which one matters.
std::vector<Choice> parts_of(const Choice& floats);

}  // namespace lanewise
