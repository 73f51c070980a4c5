#pragma once

// A trace as a table for the terminal.

#include <optional>
#include <vector>

#include "common/result/recording.hpp"
#include "report/text/terminal.hpp"

namespace lanewise {

// Loops are folded as far as it takes to fit `most_lines`, and each line's values are cut down to
// one row. With no limit, all that was recorded is shown.
std::string describe_steps(const std::vector<TraceStep>& steps, const Style& style,
                           std::optional<std::size_t> most_lines);

}  // namespace lanewise
