#pragma once

// A class's scores, in each form that `grade` writes.

#include "common/result/json.hpp"
#include "course/grade/grader.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::cli {

// For the teacher.
std::string grading_heading(const Grader& grader, const Style& style);
std::string grades_table(const Grader& grader, std::span<const Score> scores, const Style& style);
std::string grades_csv(const Grader& grader, std::span<const Score> scores);
Json grades_json(const Grader& grader, std::span<const Score> scores);

// For one student. Of a hidden case, the first tells only the points and the kind of fault.
std::string feedback_for(const Grader& grader, const Score& score);
Json gradescope_results(const Grader& grader, const Score& score);

// A name for each submission's own file, with no extension. No two are alike in any letter case.
std::vector<std::string> file_stems(std::span<const Submission> submissions);

}  // namespace lanewise::cli
