#pragma once

// What can be seen in a CUDA source without compiling it.

#include <string>
#include <vector>

#include "common/plan/code.hpp"

namespace lanewise::cuda {

// With a space for each comment, and for each string or character literal.
std::string bare_text(std::string_view text);

// What a reader of the kernel's result should know.
std::vector<std::string> notes_on(const Code& code);

}  // namespace lanewise::cuda
