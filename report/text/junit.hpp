#pragma once

#include <string>

#include "common/result/exit_code.hpp"

namespace lanewise {

// JUnit XML, with a test case for each case and another for each portability verdict. A case that
// falls short of `required` is an error, and so are a failed --save and a run that was cut short.
std::string junit_xml(const Report& report, Requirements required = {});

}  // namespace lanewise
