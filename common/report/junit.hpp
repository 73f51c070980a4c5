#pragma once

#include <string>

#include "common/result/result.hpp"

namespace lanewise {

// JUnit XML, with a test case for each case and another for each portability verdict. With
// `require_both`, a case that did not run on both sides is an error.
std::string junit_xml(const Report& report, bool require_both);

}  // namespace lanewise
