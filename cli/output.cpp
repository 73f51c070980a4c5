#include "cli/commands.hpp"
#include "common/io/files.hpp"

namespace lanewise::cli {

void print_unless_json(const std::optional<std::string>& json, const std::string& text) {
  if (json != "-") write_standard_output(text);
}

void require_json_writable(const std::optional<std::string>& json) {
  if (json && json != "-") require_writable(*json);
}

}  // namespace lanewise::cli
