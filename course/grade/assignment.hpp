#pragma once

// An assignment.toml, which the students are not given. docs/grading.md describes it.

#include <filesystem>
#include <optional>
#include <vector>

#include "common/data/element.hpp"
#include "common/plan/cost.hpp"

namespace lanewise {

constexpr const char* kAssignmentName = "assignment.toml";

// Something that earns points, all of them or none.
struct CaseSpec {
  std::string name;
  double points = 1;
  bool is_hidden = false;
  bool holds_limits = true;
  // For a pair.
  std::vector<std::string> sets;  // NAME=V[,V...]
  std::vector<u32> lanes;
  // For a program. "{seed}" stands for the seed.
  std::vector<std::string> arguments;
};

struct Assignment {
  std::vector<std::string> required;
  std::vector<std::string> kept_inputs;
  std::string profile = "desktop";
  std::vector<CaseSpec> cases;  // if none, each of the manifest's has a point

  // For a whole program, which has no manifest.
  std::optional<std::filesystem::path> program;
  Costs limits;
  double relative_tolerance = 0;  // of the numbers that it prints
};

// `what` is a pair, or a folder with an assignment.toml. A pair need have none.
Assignment read_assignment(const std::filesystem::path& what);

}  // namespace lanewise
