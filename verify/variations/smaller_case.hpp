#pragma once

#include "common/plan/case.hpp"

namespace lanewise {

// The same problem with about `factor` times less work, if its params allow any less.
std::optional<Case> smaller_case(Case request, double factor);

// "n=4096", for the params in which it differs.
std::string changed_params(const Case& smaller, const Case& original);

}  // namespace lanewise
