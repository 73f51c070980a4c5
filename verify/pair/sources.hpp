#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/plan/code.hpp"

namespace lanewise {

// A user's kernel or shader, whose `#include`s are looked for beside it and then in `include`.
Code load_code(const std::filesystem::path& file, Compiler compiler,
               const std::vector<std::string>& include = {}, std::vector<std::string> options = {});

}  // namespace lanewise
