#pragma once

#include "common/result/result.hpp"

namespace lanewise {

// What a command line asks of every case, beyond having no finding.
struct Requirements {
  bool both_apis = false;  // --require-gpu
  bool strict = false;     // --strict
};

// Why a case that has no finding is still no pass: something was left open, or a requirement is not
// met. One that ended in an error has its own code.
std::optional<std::string> shortfall(const Result& result, Requirements required);

// The highest of the cases' codes. Within a case, a finding outranks whatever was left open. A run
// in which nothing ran or nothing was decided is a failure of the environment.
ExitCode exit_code(const Report& report, Requirements required = {});

}  // namespace lanewise
