#pragma once

// What `lanewise report` writes. docs/reports.md describes each format.

#include <span>
#include <string>

#include "common/result/results_file.hpp"

namespace lanewise::page {

std::string html(std::span<const ResultsFile> files);
std::string markdown(std::span<const ResultsFile> files);
std::string csv(std::span<const ResultsFile> files);

// What `lanewise trace -o` writes: a page that steps through each side's trace. `warp` says whose
// that is, after "warp" or "subgroup".
std::string trace_html(const Result& result, const std::string& warp);

}  // namespace lanewise::page
