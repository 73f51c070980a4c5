#pragma once

#include "report/text/findings.hpp"

namespace lanewise {

// "34 of 36 source lines ran; never ran: a.cu:4-5; ran in part: a.comp:10". Empty with no lines.
Table::Cell describe_lines_run(const Coverage& coverage);

// That, how much of each output was written, and what the search tried.
Lines describe_reach(const Result& result);

// The lines of all the results, as a tracefile for lcov's genhtml.
std::string lcov_tracefile(const Report& report);

// Keeps each source's text in the first result that has it.
void drop_repeated_sources(std::span<Result> results);

}  // namespace lanewise
