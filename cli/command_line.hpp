#pragma once

#include "common/error.hpp"

namespace lanewise::cli {

// Reads the command line, and runs the command that it names.
ExitCode dispatch(int argc, char** argv);

}  // namespace lanewise::cli
