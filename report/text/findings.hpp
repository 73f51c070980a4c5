#pragma once

// Findings and portability verdicts as lines of text, for the terminal and for JUnit.

#include <vector>

#include "common/result/result.hpp"
#include "report/text/terminal.hpp"

namespace lanewise {

using Lines = std::vector<Table::Cell>;

// Each finding with its explanation.
Lines describe_findings(const std::vector<Finding>& findings, Tone tone = Tone::bad);

// The notes, what was checked, the smallest failing sizes and the command that replays them.
Lines describe_follow_up(const Result& result);

// "portable", "not portable" or "undecided".
Table::Cell portability_word(const Portability& verdict);
// Findings that are `known` are left out, so that each is printed once.
Lines describe_portability(const Portability& verdict, std::span<const Finding> known = {});
Lines describe_simulated(const SimulatedVerdict& verdict, std::span<const Finding> known = {});

// "at 32 lanes"
std::string at_lanes(const SimulatedVerdict& verdict);

// What one side printed.
Lines describe_printed(Api api, const std::vector<std::string>& printed);

}  // namespace lanewise
