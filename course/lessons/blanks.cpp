#include "course/lessons/blanks.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::string_view kBeginMark = "// BEGIN SOLUTION";
constexpr std::string_view kEndMark = "// END SOLUTION";
constexpr std::string_view kBlank = "// Your code goes here.";

// Of the comment, the literal or the preprocessor's line that starts `text`; or 0.
std::size_t length_of_aside(std::string_view text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  const bool is_literal = text[0] == '"' || text[0] == '\'';
  if (!is_literal && !text.starts_with("//") && text[0] != '#') return 0;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '\n'; at += text[at] == '\\' ? 2 : 1) {
    if (is_literal && text[at] == text[0]) return at + 1;
  }
  return is_literal ? 1 : std::min(at, text.size());
}

// As long as the source, with spaces for all that is not code. A directive ends in a `;`.
std::string code_alone(std::string_view source) {
  std::string code;
  while (code.size() < source.size()) {
    const std::string_view rest = source.substr(code.size());
    const std::size_t aside = length_of_aside(rest);
    code += aside == 0 ? std::string(1, rest[0]) : std::string(aside, ' ');
    if (rest[0] == '#') code.back() = ';';
  }
  return code;
}

std::size_t past_closing_brace(std::string_view code, std::size_t at) {
  for (int depth = 0; at < code.size();) {
    depth += code[at] == '{' ? 1 : code[at] == '}' ? -1 : 0;
    ++at;
    if (depth == 0) break;
  }
  return at;
}

}  // namespace

bool marks_solution(std::string_view source) {
  return std::ranges::any_of(split(source, '\n'), [](const std::string& line) {
    return trimmed(line) == kBeginMark || trimmed(line) == kEndMark;
  });
}

std::string without_solution(const std::string& name, std::string_view source, bool leaves_a_note) {
  std::vector<std::string> kept;
  bool is_inside = false;
  for (const std::string& line : split(source, '\n')) {
    const bool begins = trimmed(line) == kBeginMark;
    if (!begins && trimmed(line) != kEndMark) {
      if (!is_inside) kept.push_back(line);
      continue;
    }
    if (begins == is_inside) throw InputError("{} has a `{}` too many", name, trimmed(line));
    is_inside = begins;
    if (begins && leaves_a_note) kept.push_back(line.substr(0, line.find('/')).append(kBlank));
  }
  if (is_inside) throw InputError("{} lacks an `{}`", name, kEndMark);
  return join(kept, "\n");
}

std::string without_marks(std::string_view source) {
  std::vector<std::string> lines = split(source, '\n');
  std::erase_if(lines, [](const std::string& line) { return marks_solution(line); });
  return join(lines, "\n");
}

std::string with_empty_kernels(std::string_view source, bool is_cuda) {
  const std::string code = code_alone(source);
  std::string text;
  std::size_t start = 0;  // of the declaration at hand
  for (std::size_t at = 0; (at = code.find_first_of(";{}", start)) != std::string::npos;) {
    const std::string_view head = trimmed(std::string_view(code).substr(start, at - start));
    const auto has = [&](std::string_view word) {
      return head.find(word) != std::string_view::npos;
    };
    const bool is_function = code[at] == '{' && head.ends_with(')');
    const std::size_t end = is_function ? past_closing_brace(code, at) : at + 1;
    const bool is_entry = is_cuda ? has("__global__") : has(" main(") || has(" main (");
    if (is_function && is_entry) {
      text += fmt::format("{}{{\n  {}\n}}", source.substr(start, at - start), kBlank);
    } else if (!is_function || (is_cuda && (!has("__device__") || has("__host__")))) {
      text += source.substr(start, end - start);
    }
    start = end;
  }
  return text.append(source.substr(start));
}

}  // namespace lanewise
