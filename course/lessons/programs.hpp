#pragma once

// The lessons that are whole programs. Each one's text is the comment at the top of its first file.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/plan/code.hpp"

namespace lanewise {

struct CourseProgram {
  std::string name;
  std::vector<std::string> files;  // in course/programs

  [[nodiscard]] bool is_pitfall() const { return name.starts_with("pitfall-"); }
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] std::string teaches() const;
  // A pitfall's has its fault, unless it is to be `solved`.
  [[nodiscard]] Source source(const std::string& file, bool solved) const;
};

// The first with subgroups.
constexpr const char* kGlslcTarget = "--target-env=vulkan1.1";

// Those that build and simulate a program's files in their folder, a line for each language.
std::string commands_to_simulate(std::span<const std::string> files, bool at_every_width = false);

std::span<const CourseProgram> course_programs();

struct NamedProgram {
  const CourseProgram* program = nullptr;
  bool is_solved = false;  // It was asked for as NAME/solution.
};

std::optional<NamedProgram> program_named(std::string_view name);

}  // namespace lanewise
