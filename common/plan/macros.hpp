#pragma once

// Real projects give a source its types and sizes as macros, from their build. A compiler that
// misses one reports only a syntax error or an unknown name.

#include "common/error.hpp"
#include "common/plan/code.hpp"

namespace lanewise {

// NAME, or NAME(a, b).
bool is_macro_head(std::string_view text);

// As -D takes it: a head, and after any = its value. Throws InputError.
std::pair<std::string, std::string> read_define(const std::string& text);

// In capitals, by convention.
bool looks_like_macro(std::string_view name);

// Such names that preprocessed GLSL or HLSL uses, and declares nowhere.
std::vector<std::string> undeclared_macros(std::string_view preprocessed);

// A failed compile, with its log and the likely cause.
struct UndefinedMacros : InputError {
  UndefinedMacros(const Code& code, std::string_view log, const std::vector<std::string>& names);
};

}  // namespace lanewise
