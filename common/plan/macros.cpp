#include "common/plan/macros.hpp"

#include <algorithm>
#include <cctype>

#include "common/lists.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Words and single marks, without the lines of directives.
std::vector<std::string> tokens_in(std::string_view text) {
  std::vector<std::string> tokens;
  for (const std::string& line : split(text, '\n')) {
    std::string_view rest = trimmed(line);
    if (rest.starts_with('#')) continue;
    while (!rest.empty()) {
      const auto word =
          static_cast<std::size_t>(std::ranges::find_if_not(rest, is_in_word) - rest.begin());
      rest = trimmed(
          rest.substr(tokens.emplace_back(rest.substr(0, std::max<std::size_t>(word, 1))).size()));
    }
  }
  return tokens;
}

}  // namespace

bool is_macro_head(std::string_view text) {
  const auto is_name = [](std::string_view name) {
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           std::ranges::all_of(name, is_in_word);
  };
  const std::size_t open = text.find('(');
  if (!is_name(text.substr(0, open))) return false;
  if (open == std::string_view::npos) return true;
  if (!text.ends_with(')') || text.find('\n') != std::string_view::npos) return false;
  const std::string_view list = trimmed(text.substr(open + 1, text.size() - open - 2));
  return list.empty() || std::ranges::all_of(split(list, ','), [&](const std::string& parameter) {
           return is_name(trimmed(parameter)) || trimmed(parameter) == "...";
         });
}

std::pair<std::string, std::string> read_define(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (!is_macro_head(text.substr(0, equals)))
    throw InputError("-D cannot be '{}'; it takes NAME, NAME=VALUE or NAME(a, b)=VALUE", text);
  return {text.substr(0, equals), equals == std::string::npos ? "1" : text.substr(equals + 1)};
}

bool looks_like_macro(std::string_view name) {
  return !name.empty() && std::isupper(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::none_of(name, [](unsigned char letter) { return std::islower(letter) != 0; });
}

std::vector<std::string> undeclared_macros(std::string_view preprocessed) {
  const std::vector<std::string> tokens = tokens_in(preprocessed);
  std::vector<std::string> used;
  std::set<std::string> declared;
  int depth = 0;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const std::string& before = tokens[i - 1];
    depth += before == "(" ? 1 : before == ")" ? -1 : 0;
    if (!looks_like_macro(tokens[i]) || before == ".") continue;
    // A name is declared after its type, or in a list of such names. HLSL's semantics follow a
    // colon.
    const bool follows_type = is_in_word(before[0])
                                  ? before != "return" && before != "else" && before != "case"
                                  : before == "}" || (before == "," && depth == 0) ||
                                        (before == ">" && i > 2 && tokens[i - 3] == "<") ||
                                        before == ":";
    if (follows_type && !is_in_word(tokens[i + 1][0])) declared.insert(tokens[i]);
    add_once(used, tokens[i]);
  }
  std::erase_if(used, [&](const std::string& name) { return declared.contains(name); });
  return used;
}

UndefinedMacros::UndefinedMacros(const Code& code, std::string_view log,
                                 const std::vector<std::string>& names)
    : InputError(
          "{} does not compile:\n{}\nUndefined macro{}, it seems: {}. Set `defines` in the "
          "manifest, "
          "or give `new` -D {}=VALUE.",
          code.source.name, trimmed(log), names.size() == 1 ? "" : "s", join(names),
          names.front()) {}

}  // namespace lanewise
