#pragma once

#include <string>
#include <vector>

namespace lanewise {

struct IncludeDirective {
  std::size_t line = 0;
  std::string name;  // empty if a macro or a comment stands in its place
  bool is_quoted = false;
};

// Whatever a preprocessor could take for an `#include`, however it is spelt. Unlike
// `scan_includes`, this must miss none, so it may also find one inside a comment or a string.
std::vector<IncludeDirective> include_directives(std::string_view source);

}  // namespace lanewise
