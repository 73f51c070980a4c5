#include "cli/commands.hpp"
#include "common/io/files.hpp"
#include "common/io/outputs.hpp"
#include "report/text/escape.hpp"

namespace lanewise::cli {

void print_unless_json(const std::optional<std::string>& json, const std::string& text) {
  if (json != "-") write_standard_output(text);
}

void complain(std::string_view message) {
  std::fputs(("lanewise: " + terminal_escaped(message) + '\n').c_str(), stderr);
}

void require_distinct_outputs(const OutputFlags& outputs) {
  for (auto one = outputs.begin(); one != outputs.end(); ++one) {
    if (!one->second) continue;
    require_output(one->first, *one->second);
    for (auto other = outputs.begin(); other != one; ++other) {
      if (other->second && would_overwrite(*one->second, *other->second))
        throw InputError("{} and {} name the same file; choose another path", other->first,
                         one->first);
    }
  }
}

void require_json_writable(const std::optional<std::string>& json) {
  if (json) require_output("--json", *json);
}

}  // namespace lanewise::cli
