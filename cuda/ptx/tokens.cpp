#include "cuda/ptx/tokens.hpp"

#include <algorithm>
#include <charconv>

#include "common/error.hpp"

namespace lanewise::cuda::ptx {
namespace {

constexpr bool starts_name(char letter) {
  return ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || letter == '_' || letter == '$' ||
         letter == '%';
}

constexpr bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

bool is_double_mark(std::string_view two) {
  constexpr std::array<std::string_view, 8> kMarks{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  return two.size() == 2 && std::string_view("<>=&|").find(two[1]) != std::string_view::npos &&
         std::ranges::count(kMarks, two) > 0;
}

}  // namespace

Tokens::Tokens(Excerpt excerpt, const std::string& file)
    : text_(excerpt.text), file_(&file), line_(excerpt.line) {
  advance_from(0);
}

bool Tokens::is_at_number() const {
  return !next_.empty() &&
         (is_digit(next_[0]) || (next_.size() > 1 && next_[0] == '.' && is_digit(next_[1])));
}

bool Tokens::is_at_name() const { return !next_.empty() && starts_name(next_[0]) && next_ != "%"; }

std::string_view Tokens::take() {
  if (next_.empty()) fail("it ends too soon");
  const std::string_view token = next_;
  advance_from(start_ + token.size());
  return token;
}

bool Tokens::accept(std::string_view token) {
  if (next_ != token) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) fail(fmt::format("'{}' is missing before '{:.30}'", token, next_));
}

std::string_view Tokens::name() {
  if (!is_at_name()) fail(fmt::format("a name is missing before '{:.30}'", next_));
  return take();
}

// The bits of 0f3f800000 and of 0d3ff0000000000000 are read here too.
u64 Tokens::integer() {
  const std::string_view token = take();
  std::string_view digits = token.substr(0, token.size() - (token.ends_with('U') ? 1 : 0));
  int base = digits.starts_with('0') ? 8 : 10;
  const char mark = base == 8 && digits.size() > 2 ? static_cast<char>(digits[1] | ' ') : '0';
  if (mark == 'b' || mark == 'x' || mark == 'f' || mark == 'd') {
    base = mark == 'b' ? 2 : 16;
    digits.remove_prefix(2);
  }
  u64 value = 0;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
  if (error != std::errc{} || stop != end) fail(fmt::format("'{:.30}' is not a number", token));
  return value;
}

Excerpt Tokens::skip_braces() {
  if (next_ != "{") expect("{");
  return skip(true);
}

Excerpt Tokens::skip_value() { return skip(false); }

void Tokens::skip_statement() {
  while (take() != ";") {
  }
}

Excerpt Tokens::skip(bool stops_at_closing_brace) {
  const char* const letters = text_.data();
  const std::size_t size = text_.size();
  std::size_t depth = 0;
  std::size_t at = start_;
  for (bool is_done = false; !is_done;) {
    if (at >= size) fail("it ends too soon");
    switch (letters[at++]) {
      case '{': ++depth; break;
      case '}': is_done = --depth == 0 && stops_at_closing_brace; break;
      case '/': at += std::max<std::size_t>(comment_at(at - 1), 1) - 1; break;
      case '"': at += string_at(at - 1) - 1; break;
      case ',':
      case ';':
        is_done = depth == 0;
        at -= is_done ? 1 : 0;
        break;
      default: break;
    }
  }
  const Excerpt skipped{text_.substr(start_, at - start_), line_};
  line_ += static_cast<u32>(std::count(letters + start_, letters + at, '\n'));
  advance_from(at);
  return skipped;
}

void Tokens::fail(std::string_view cause) const {
  throw InputError("the PTX of {} cannot be read at its line {}: {}", *file_, line_, cause);
}

std::size_t Tokens::comment_at(std::size_t at) const {
  const std::string_view rest = text_.substr(at);
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  return rest.starts_with("/*") ? std::min(rest.find("*/", 2), rest.size() - 2) + 2 : 0;
}

std::size_t Tokens::string_at(std::size_t at) const {
  if (text_[at] != '"') return 0;
  const std::size_t end = std::min(text_.find_first_of("\"\n", at + 1), text_.size());
  return end - at + (text_.substr(end, 1) == "\"" ? 1 : 0);
}

std::size_t Tokens::word_at(std::size_t at) const {
  const std::string_view rest = text_.substr(at);
  const auto is_before_exponent = [](char letter) { return is_digit(letter) || letter == '.'; };
  std::size_t end = 0;
  for (; end < rest.size(); ++end) {
    const char letter = rest[end];
    if (letter == '%' && end > 0) break;
    if (starts_name(letter) || is_before_exponent(letter)) continue;
    if (letter == ':' && end > 0 && rest.substr(end, 2) == "::") {
      ++end;
      continue;
    }
    const bool is_exponents_sign = (letter == '-' || letter == '+') && end > 1 &&
                                   (rest[end - 1] | ' ') == 'e' &&
                                   std::ranges::all_of(rest.substr(0, end - 1), is_before_exponent);
    if (!is_exponents_sign) break;
  }
  return end;
}

void Tokens::advance_from(std::size_t at) {
  while (at < text_.size()) {
    const char letter = text_[at];
    const std::size_t skipped = is_blank(letter) ? 1 : letter == '/' ? comment_at(at) : 0;
    if (skipped == 0) break;
    for (const std::size_t end = at + skipped; at < end; ++at) line_ += text_[at] == '\n' ? 1 : 0;
  }
  start_ = at;
  std::size_t size = at < text_.size() ? word_at(at) + string_at(at) : 0;
  if (size == 0) size = is_double_mark(text_.substr(at, 2)) ? 2 : 1;
  next_ = text_.substr(at, size);
}

}  // namespace lanewise::cuda::ptx
