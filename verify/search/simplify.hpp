#pragma once

#include "verify/search/trial.hpp"

namespace lanewise {

struct Failure {
  SearchTrial trial;
  TrialOutcome outcome;
};

// The same failure, with as few patterns, as small sizes and as many zeros as a bounded amount of
// work can find. The params that are `held` keep their values.
Failure simplified(Failure failure, const TrialRunner& runner, const std::set<std::string>& held);

// "n=3, x all zeros". `declared` is the case that the search began with.
std::string describe_failing(const Case& failing, const Case& declared, const Manifest& manifest);

}  // namespace lanewise
