#pragma once

#include <string>

#include "common/report/result.hpp"
#include "common/report/terminal.hpp"

namespace lanewise {

// The device, what did not run and why, and the run's own yardsticks.
std::string describe_system(const System& system, const Style& style);

// A row for each case, and a count of the verdicts. Edge cases that pass are only counted.
std::string describe_results(const Report& report, const Style& style);

}  // namespace lanewise
