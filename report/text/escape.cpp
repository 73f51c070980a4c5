#include "report/text/escape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdint>

namespace lanewise {
namespace {

struct Character {
  std::uint32_t code = 0;  // also for a byte that is not UTF-8
  std::size_t length = 1;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0x80) return {lead};
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return {};
  std::uint32_t code = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return {};
    code = code << 6 | (next & 0x3f);
  }
  const std::uint32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  return code >= least && code <= 0x10ffff ? Character{code, length} : Character{};
}

bool is_barred_in_xml(std::uint32_t code) {
  return (code < ' ' && code != '\n' && code != '\t') || (code >= 0xd800 && code <= 0xdfff) ||
         code == 0xfffe || code == 0xffff;
}

// Also DEL, the C1 controls, the line separators and Unicode's Bidi_Control characters.
bool is_barred_on_terminal(std::uint32_t code) {
  return is_barred_in_xml(code) || (code >= 0x7f && code <= 0x9f) || code == 0x61c ||
         code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// With '?' for each barred character, and for each byte that is not UTF-8.
std::string printable(std::string_view text, bool (*is_barred)(std::uint32_t) = is_barred_in_xml) {
  std::string safe;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    safe += is_barred(code) ? "?" : text.substr(0, length);
    text.remove_prefix(length);
  }
  return safe;
}

bool is_alphanumeric(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

// Whether Markdown could read `letter` as syntax. Where it cannot, it is left bare and legible.
bool is_markdown_syntax(std::string_view before, char letter, char next) {
  switch (letter) {
    case '_': return before.empty() || !is_alphanumeric(before.back()) || !is_alphanumeric(next);
    case ':': return next != ' ';  // an address or an emoji
    case '-':
    case '+': return before.empty();  // a list
    case '.':
    case ')':  // an address or a numbered list
      return before.ends_with("www") ||
             (next == ' ' && before.find_first_not_of("0123456789") == std::string_view::npos);
    default: return std::string_view("\\`*[]|~$#").find(letter) != std::string_view::npos;
  }
}

}  // namespace

std::string terminal_escaped(std::string_view text) {
  return printable(text, is_barred_on_terminal);
}

std::string name_escaped(std::string_view name) {
  std::string safe;
  while (!name.empty()) {
    const auto [code, length] = first_character(name);
    const bool is_shown = !is_barred_on_terminal(code) && code >= ' ' && code != '\\';
    for (const char byte : name.substr(0, length))
      safe += is_shown ? std::string(1, byte)
                       : fmt::format("\\x{:02x}", static_cast<std::uint8_t>(byte));
    name.remove_prefix(length);
  }
  return safe;
}

std::string xml_escaped(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += letter;
    }
  }
  return safe;
}

std::string markdown_escaped(std::string_view text) {
  std::string line = xml_escaped(text);
  std::ranges::replace_if(
      line, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  line.erase(0, line.find_first_not_of(' '));
  std::string safe;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char next = i + 1 < line.size() ? line[i + 1] : ' ';
    if (is_markdown_syntax({line.data(), i}, line[i], next)) safe += '\\';
    safe += line[i];
    // Code hosts link @name and #12 even when they are escaped; a word joiner prevents it.
    if (line[i] == '@' || line[i] == '#') safe += "&NoBreak;";
  }
  return safe;
}

std::string csv_escaped(std::string_view text) {
  const std::string plain = printable(text);
  if (plain.empty()) return "";
  const std::size_t first = plain.find_first_not_of(" \t\n");
  const bool is_formula = first != std::string::npos && plain.find_first_of("=+-@") == first;
  std::string field = is_formula ? "\"'" : "\"";
  for (const char letter : plain) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

}  // namespace lanewise
