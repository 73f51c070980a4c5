#pragma once

// The results of real cards that are built into the program, for a reader who has no GPU.

#include "common/result/result.hpp"

namespace lanewise {

// One exercise's cases, from the first card that ran any.
std::optional<Report> stored_run_of(const std::string& exercise);

}  // namespace lanewise
