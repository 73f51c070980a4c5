#include "cli/outline_declarations.hpp"

#include <algorithm>
#include <cctype>

#include "common/io/files.hpp"
#include "common/plan/includes.hpp"
#include "common/plan/macros.hpp"
#include "common/text.hpp"
#include "cuda/frontend/source_text.hpp"

namespace lanewise::cli {
namespace {

std::vector<std::string> parameters_from(std::string_view text) {
  std::vector<std::string> parameters(1);
  int depth = 0;
  for (const char letter : text) {
    if (letter == '(' || letter == '<' || letter == '{') ++depth;
    if ((letter == ')' || letter == '>' || letter == '}') && --depth < 0) break;
    if (letter == ',' && depth == 0) {
      parameters.emplace_back();
    } else {
      parameters.back() += letter;
    }
  }
  for (std::string& parameter : parameters) parameter = parameter.substr(0, parameter.find('='));
  return parameters;
}

// From `__global__` on. Its parameters are in the first brackets that are not an attribute's, such
// as those of __launch_bounds__.
std::optional<Declaration> kernel_declared_by(std::string_view text) {
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size() && text[at] != ';'; ++at) {
    if (text[at] == ')' && --depth == 0) start = at;
    if (text[at] != '(' || depth++ > 0) continue;
    const std::vector<std::string> words = words_in(std::string(text.substr(start, at - start)));
    const std::string_view rest = text.substr(at + 1);
    const bool is_last =
        rest.substr(0, rest.find_first_of("{;")).find('(') == std::string_view::npos;
    if (!words.empty() &&
        (is_last || !(words.back().starts_with("__") || looks_like_macro(words.back()))))
      return Declaration{words.back(), parameters_from(rest)};
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> words_in(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  return words;
}

Declarations declarations_in(const Code& code) {
  std::string whole = cuda::bare_text(code.source.text);
  for (const auto& [name, files] : scan_includes(code))
    whole += cuda::bare_text(text_of(read_file(*files.begin())));
  const std::string_view text = whole;
  Declarations found;
  for (std::size_t at = 0; (at = text.find("__global__", at)) != std::string_view::npos; ++at) {
    if (const auto kernel = kernel_declared_by(text.substr(at))) found.kernels.push_back(*kernel);
  }
  if (const std::size_t at = text.find("extern __shared__"); at != std::string_view::npos)
    found.dynamic_shared = text.substr(at, text.find(';', at) - at);
  return found;
}

}  // namespace lanewise::cli
