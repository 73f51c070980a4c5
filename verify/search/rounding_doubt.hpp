#pragma once

// Among hundreds of inputs, some sum will all but cancel, and then two right ways to add it differ
// by more than any relative tolerance. Such an element moves as far when the inputs' last bits do.

#include "verify/search/inputs.hpp"
#include "verify/variations/simulated_run.hpp"

namespace lanewise {

// What such changes to its inputs make of a run's outputs. The runs are made when first needed.
class RoundingDoubt {
 public:
  RoundingDoubt(const SimulatedRun& run, std::span<const RandomInput> inputs)
      : run_(run), inputs_(inputs) {}

  // The elements in which `other` is no further from that side's output than they move. None,
  // unless the buffer holds floats under a tolerance.
  ElementFilter could_round_to(Api api, std::size_t buffer, const Excerpt& other);

 private:
  const std::vector<std::unique_ptr<SimulatedRun>>& jittered();

  const SimulatedRun& run_;
  std::span<const RandomInput> inputs_;
  std::optional<std::vector<std::unique_ptr<SimulatedRun>>> jittered_;
};

}  // namespace lanewise
