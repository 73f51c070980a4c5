#pragma once

// Where a pair that is being graded finds a submission's sources and the solution's outputs.

#include "common/plan/case.hpp"
#include "verify/pair/manifest.hpp"

namespace lanewise {

// In an assignment's folder: what the students are given.
constexpr const char* kHandoutFolder = "handout";

// Absolute, with no "." or "..". Links are not followed.
std::filesystem::path whole_path(const std::filesystem::path& path);

// `path` as it lies under `root`.
std::filesystem::path mirrored(const std::filesystem::path& root,
                               const std::filesystem::path& path);

// Drops the sides that are not graded, and moves the others' sources and include folders.
void relocate_sources(Manifest& manifest, const Grading& grading);

// The folder with the outputs at that width, or for 0, those that are the same at every width.
std::filesystem::path answers_at(const std::filesystem::path& answers, u32 lanes);

// In a handout's `answers`, the folder for the case in which the params with a list have `chosen`.
std::filesystem::path stored_answers(const std::filesystem::path& answers, const Settings& chosen);

}  // namespace lanewise
