#include "course/grade/directives.hpp"

#include <algorithm>
#include <cctype>

#include "common/text.hpp"

namespace lanewise {
namespace {

struct LogicalLine {
  std::size_t number = 0;
  std::string text;
};

// A backslash joins a line to the next, even in the middle of a word.
std::vector<LogicalLine> logical_lines(std::string_view source) {
  std::string text(source);
  std::ranges::replace(text, '\r', '\n');
  // Compilers take these for white space.
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter != '\n' && letter < ' '; }, ' ');
  std::vector<LogicalLine> lines;
  std::size_t number = 0;
  bool continues = false;
  for (std::string& line : split(text, '\n')) {
    ++number;
    if (!continues) lines.push_back({number});
    continues = trimmed(line).ends_with('\\');
    lines.back().text += continues ? line.substr(0, line.rfind('\\')) : line;
  }
  return lines;
}

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// The `#` starts a line, but a comment may stand before it or after it.
bool could_open_directive(std::string before) {
  std::erase_if(before, [](unsigned char letter) { return letter == ' ' || letter > '~'; });
  return before == "#" || before == "%:" || before.ends_with("*/") || before.ends_with("*/#") ||
         before.ends_with("*/%:");
}

IncludeDirective directive_at(std::size_t line, std::string_view rest) {
  const bool is_quoted = rest.starts_with('"');
  const std::size_t end = rest.find(is_quoted ? '"' : '>', 1);
  if ((!is_quoted && !rest.starts_with('<')) || end == std::string_view::npos) return {line};
  return {line, std::string(rest.substr(1, end - 1)), is_quoted};
}

}  // namespace

std::vector<IncludeDirective> include_directives(std::string_view source) {
  std::vector<IncludeDirective> found;
  for (const auto& [number, text] : logical_lines(source)) {
    const std::string_view line = trimmed(text);
    for (const std::string_view word : {"include", "include_next", "import", "embed"}) {
      for (auto at = line.find(word); at != std::string_view::npos; at = line.find(word, at + 1)) {
        const std::string_view rest = line.substr(at + word.size());
        if (could_open_directive(std::string(line.substr(0, at))) &&
            (rest.empty() || !is_word_letter(rest.front())))
          found.push_back(directive_at(number, trimmed(rest)));
      }
    }
  }
  return found;
}

}  // namespace lanewise
