#pragma once

#include "course/grade/program_examiner.hpp"

namespace lanewise::cli {

// A ProgramRunner.
ProgramAnswer run_graded_program(const ProgramRequest& request);

}  // namespace lanewise::cli
