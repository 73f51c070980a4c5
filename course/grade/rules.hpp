#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/data/element.hpp"

namespace lanewise {

// What the teacher says on the command line. docs/grading.md describes each.
struct GradingRules {
  std::string assignment;
  std::vector<std::string> required;
  std::vector<std::string> kept_inputs;
  std::vector<std::string> sets;
  std::optional<u64> seed;
  std::optional<u64> search;
  std::vector<u32> lanes;
  std::optional<std::string> profile;
  std::optional<double> timeout_seconds;
};

}  // namespace lanewise
