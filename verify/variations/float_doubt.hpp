// The simulator cannot know the last bits of what a GPU approximates, nor where its compiler fuses
// a multiply and an add, or cancels terms. These say when a verdict rests on them.
#pragma once

#include "verify/variations/simulated_run.hpp"
#include "verify/variations/snapshot.hpp"

namespace lanewise {

// What other such choices make of a run's outputs. The runs are made when they are first needed.
class FloatDoubt {
 public:
  explicit FloatDoubt(const SimulatedRun& run) : run_(run) {}

  // Takes out each difference that the choices could make, judging every element by itself. If any
  // finding is of another kind, all stay. Elements that are `also` excused do not count either.
  void keep_certain(std::vector<Finding>& findings, const Excuses& also = {});

  // The elements of `output` that either side could have given.
  ElementFilter could_give(std::size_t buffer, const Excerpt& output);

 private:
  const std::vector<std::unique_ptr<SimulatedRun>>& others();
  std::vector<Excerpt> versions(Api api, std::size_t buffer);
  std::optional<Finding> certain_part(const Finding& finding, const Excuses& also);

  const SimulatedRun& run_;
  std::optional<std::vector<std::unique_ptr<SimulatedRun>>> others_;
};

// How far sorted values reach, less the largest step between two: that may be a jump, as where a
// tie is broken. There must be a value.
long double spread_without_jump(std::span<const long double> sorted);

// The elements that pass either filter. Each may be empty.
ElementFilter either_of(ElementFilter one, ElementFilter other);

// Whether a run of both sides that has no findings has one when a side approximates as far as it
// may.
bool approximation_could_break(const SimulatedRun& run);

}  // namespace lanewise
