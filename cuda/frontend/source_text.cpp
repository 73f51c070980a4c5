#include "cuda/frontend/source_text.hpp"

#include <algorithm>
#include <cctype>

#include "common/text.hpp"

namespace lanewise::cuda {
namespace {

// Of the literal that starts `text`. One that is not closed, as in 1'000, is only its quote.
std::size_t literal_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return 1;
}

bool defines_main(const std::string& text) {
  constexpr std::string_view kName = "main";
  for (auto at = text.find(kName); at != std::string::npos; at = text.find(kName, at + 1)) {
    const std::string_view all = text;
    if (at > 0 && std::isspace(static_cast<unsigned char>(text[at - 1])) != 0 &&
        trimmed(all.substr(at + kName.size())).starts_with('(') &&
        (trimmed(all.substr(0, at)).ends_with("int") ||
         trimmed(all.substr(0, at)).ends_with("auto")))
      return true;
  }
  return false;
}

}  // namespace

std::string bare_text(std::string_view text) {
  std::string bare;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = text.find('\n');
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (text[0] == '"' || text[0] == '\'') {
      length = literal_length(text);
    }
    bare += length == 1 ? text[0] : ' ';
    text.remove_prefix(std::min(length, text.size()));
  }
  return bare;
}

std::vector<std::string> notes_on(const Code& code) {
  if (code.include_folders.empty() || code.compiler == Compiler::none ||
      !defines_main(bare_text(code.source.text)))
    return {};
  return {"the main() of " + code.source.name +
          " was not run: its kernel was launched as the manifest says"};
}

}  // namespace lanewise::cuda
