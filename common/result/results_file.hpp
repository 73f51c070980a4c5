#pragma once

// Stored results, and what makes two of them comparable.

#include <string>
#include <vector>

#include "common/result/result.hpp"

namespace lanewise {

struct ResultsFile {
  std::string path;
  Report report;
};

// Throws InputError for another schema, or for damage, naming the field. What it returns names a
// device, and has no negative or absurd time or ratio.
ResultsFile read_results(const std::string& path);

// For each result, a text that is the same for the same case in another run, and unique in this.
std::vector<std::string> case_keys(const Report& report);

// A mismatch, real or simulated, an error or a portability finding.
bool has_failed(const Result& result);

// One physical device, at one width. Only then may two times form a ratio.
bool is_same_device(const Device& one, const Device& other);

// The flags of a run that change its times: "warm cache", "robust buffers".
std::vector<std::string> conditions(const System& system);

}  // namespace lanewise
