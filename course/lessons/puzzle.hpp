#pragma once

// What a student is told of a puzzle, from its page in course/puzzles.

#include "course/exercises/exercise.hpp"

namespace lanewise {

struct PuzzleText {
  std::vector<std::string> task;  // paragraphs
  std::vector<std::string> picture;
  std::string differs;
  std::string hint;
  std::string limits;  // a sentence
};

PuzzleText text_of_puzzle(const Exercise& puzzle);

// Its kernel or its shader, with the code left to fill in.
Source blank_source(const Exercise& puzzle, Api api);

// Null after the last.
const Exercise* puzzle_after(const Exercise& puzzle);

// The README of a copy, up to what it says about checking.
std::string puzzle_page(const Exercise& puzzle);

}  // namespace lanewise
