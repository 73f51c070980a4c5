#pragma once

// What `explain` and the report say of an exercise. The text is that of docs/lessons.md.

#include <string>
#include <vector>

#include "course/exercises/exercise.hpp"

namespace lanewise {

// Paragraphs of plain text, with `code` in backticks.
struct Lesson {
  std::string teaches;
  std::string differs;
  std::string shows_on;  // for a pitfall: where its naive port goes wrong
  std::string command;

  // The profile that a pitfall's command names. Empty if the simulator cannot show its fault.
  [[nodiscard]] std::string profile() const;
};

Lesson lesson_of(const Exercise& exercise);

// The sources to show side by side: one variant's code, with its macros and the helpers it calls.
struct Listing {
  Source kernel;
  Source shader;
};

Listing listing_of(const Variant& variant);

// The host's lines that start a small case of it.
Listing launch_of(const Variant& variant);

}  // namespace lanewise
