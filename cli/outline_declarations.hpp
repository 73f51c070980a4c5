#pragma once

// What only a kernel's source says. PTX has no names for parameters, and no types for those of an
// extern "C" kernel.

#include <string>
#include <vector>

#include "common/plan/code.hpp"

namespace lanewise::cli {

struct Declaration {
  std::string name;
  std::vector<std::string> parameters;  // without their defaults
};

struct Declarations {
  std::vector<Declaration> kernels;
  std::string dynamic_shared;  // the first `extern __shared__` declaration
};

// In the source, and in the headers that it includes.
Declarations declarations_in(const Code& code);

std::vector<std::string> words_in(std::string text);

}  // namespace lanewise::cli
