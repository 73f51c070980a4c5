#pragma once

#include "common/result/result.hpp"

namespace lanewise {

// What a command line asks of every case, beyond having no finding.
struct Requirements {
  bool both_apis = false;  // --require-gpu
  bool strict = false;     // --strict
};

// How the case falls short, after the flag's name. One that ended in an error has its own code.
std::optional<std::string> unmet_requirement(const Result& result, Requirements required);

// An unmet requirement is a failure of the environment. So is a run that found nothing because no
// case ran, or because portability was asked for and never decided.
ExitCode exit_code(const Report& report, Requirements required = {});

}  // namespace lanewise
