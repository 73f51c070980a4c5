#include "common/plan/includes.hpp"

#include <unistd.h>

#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

// The name in quotes or brackets on an `#include` line.
std::optional<std::string> included_by(std::string_view line) {
  constexpr std::string_view kWord = "include";
  line = trimmed(line);
  if (!line.starts_with('#') || !trimmed(line.substr(1)).starts_with(kWord)) return std::nullopt;
  const std::size_t open = line.find_first_of("\"<");
  if (open == std::string_view::npos) return std::nullopt;
  return std::string(line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1));
}

void follow_includes(const Source& source, const Code& code, IncludedFiles& meanings) {
  for (const std::string& line : split(source.text, '\n')) {
    const auto name = included_by(line);
    if (!name) continue;
    for (const fs::path& path : code.places_for(*name, source.name)) {
      std::error_code ignored;
      if (!fs::is_regular_file(path, ignored) || ::access(path.c_str(), R_OK) != 0 ||
          !meanings[*name].insert(fs::canonical(path)).second)
        continue;
      std::string text(text_of(read_file(path)));
      if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
      follow_includes({path.string(), text}, code, meanings);
    }
  }
}

}  // namespace

IncludedFiles scan_includes(const Code& code) {
  IncludedFiles meanings;
  follow_includes(code.source, code, meanings);
  return meanings;
}

}  // namespace lanewise
