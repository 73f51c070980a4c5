#pragma once

#include <string>

#include "common/report/result.hpp"
#include "common/report/terminal.hpp"

namespace lanewise {

// The device, what did not run and why, and the run's own yardsticks.
std::string describe_system(const System& system, const Style& style);

// The name, and the params that tell the case from its variant's others in `all`, ready to paste.
std::string label(const Result& result, std::span<const Result> all);

// What the two compilers made of each kernel, side by side.
std::string describe_kernels(const Report& report, const Style& style);

// A row for each case, and a count of the verdicts. Edge cases that pass are only counted.
std::string describe_results(const Report& report, const Style& style);

}  // namespace lanewise
