#pragma once

#include <string>

#include "common/plan/code.hpp"
#include "report/text/terminal.hpp"

namespace lanewise {

// Where the width is unknown, as in a pipe, it is taken from COLUMNS, or else as 80.
bool fits_side_by_side(const Style& style);

// Two sources in columns, with like lines level, or one above the other if that does not fit.
std::string side_by_side(const Source& left, const Source& right, const Style& style);

// One source, under its name.
std::string stacked(const Source& source, const Style& style);

// A source's lines for a narrow column. Those of one comment are joined, to be broken afresh.
std::vector<std::string> lines_to_wrap(const Source& source);

}  // namespace lanewise
