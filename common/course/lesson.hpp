#pragma once

// What `explain` and the report say of an exercise. The text is that of docs/lessons.md.

#include <string>
#include <vector>

#include "common/exercises/exercise.hpp"

namespace lanewise {

// Paragraphs of plain text, with `code` in backticks.
struct Lesson {
  std::string teaches;
  std::string differs;
  std::string shows_on;  // for a pitfall: where its naive port goes wrong
  std::string command;
};

Lesson lesson_of(const Exercise& exercise);

// The sources to show side by side. Each begins with the macros that its variant defines.
struct Listing {
  Source kernel;
  Source shader;
};

Listing listing_of(const Variant& variant);

}  // namespace lanewise
