#pragma once

// Cuts a built-in source down to what one variant runs. It relies on their layout: a declaration
// starts in the first column, and the comment above it belongs to it.

#include <set>

#include "common/plan/code.hpp"

namespace lanewise {

// What the entry point reaches, after the macros that it uses. Plain helper headers are written out
// in place, as far as they are used, so that nothing of a lesson is hidden in them.
Source excerpt_of(const Code& code);

// A shader's declarations, and those functions, or else `main`, with nothing in them. Of its
// other functions, only those stay that its headers call.
std::string with_empty_entries(const Code& shader, const std::set<std::string>& entries);

}  // namespace lanewise
