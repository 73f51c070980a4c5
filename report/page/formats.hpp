#pragma once

// What `lanewise report` writes. docs/reports.md describes each format.

#include <span>
#include <string>

#include "common/result/results_file.hpp"

namespace lanewise::page {

std::string html(std::span<const ResultsFile> files);
std::string markdown(std::span<const ResultsFile> files);
std::string csv(std::span<const ResultsFile> files);

}  // namespace lanewise::page
