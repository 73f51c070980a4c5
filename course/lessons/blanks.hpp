#pragma once

// Takes the solution out of a source, for a student to put back.

#include <string>

namespace lanewise {

// A solution stands between the lines `// BEGIN SOLUTION` and `// END SOLUTION`.
bool marks_solution(std::string_view source);

// With a comment in its place, if it `leaves_a_note`. Throws InputError, which starts with `name`,
// if the marks do not pair off.
std::string without_solution(const std::string& name, std::string_view source,
                             bool leaves_a_note = true);
std::string without_marks(std::string_view source);

// For a source with no marks. The kernels, or a shader's `main`, are left empty, and the other
// functions that run on the GPU are left out.
std::string with_empty_kernels(std::string_view source, bool is_cuda);

}  // namespace lanewise
