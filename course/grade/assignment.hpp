#pragma once

// An assignment.toml, which the students are not given. docs/grading.md describes it.

#include <filesystem>
#include <optional>
#include <vector>

#include "common/data/element.hpp"
#include "common/device.hpp"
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
  std::vector<u32> lanes;         // or a Vulkan program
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

// A .cu is a CUDA program, and a .cpp a Vulkan one.
std::optional<Api> api_of_program(const std::filesystem::path& source);

// Those of a Vulkan program: each .comp beside it.
std::vector<std::filesystem::path> shaders_of_program(const std::filesystem::path& source);

// `what` is a pair, or a folder with an assignment.toml. A pair need have none.
Assignment read_assignment(const std::filesystem::path& what);

}  // namespace lanewise
