#include "vulkan/frontend/hlsl_source.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

#include "common/error.hpp"

namespace lanewise::vulkan {
namespace {

using Token = std::string_view;

constexpr Token kAllEqual = "WaveActiveAllEqual";

bool is_any(Token token, std::initializer_list<Token> those) {
  return std::ranges::find(those, token) != those.end();
}

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool is_assignment(Token token) {
  return token.ends_with('=') && !is_any(token, {"==", "!=", "<=", ">="});
}

std::size_t token_length(std::string_view text) {
  if (is_word_letter(text[0])) return std::ranges::find_if_not(text, is_word_letter) - text.begin();
  if (text[0] == '"') return std::min(text.find('"', 1), text.size() - 1) + 1;
  if (is_any(text.substr(0, 3), {"<<=", ">>="})) return 3;
  const Token two = text.substr(0, 2);
  const bool assigns = two.ends_with('=') && Token("+-*/%&|^<>=!").find(two[0]) != Token::npos;
  return assigns || is_any(two, {"&&", "||", "++", "--", "::"}) ? two.size() : 1;
}

// Between two semicolons, so that a scan in either direction ends.
std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens{";"};
  while (!text.empty()) {
    const std::size_t length = text[0] == '#' ? text.find('\n') : token_length(text);
    if (text[0] != '#' && std::isspace(static_cast<unsigned char>(text[0])) == 0)
      tokens.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length, text.size()));
  }
  tokens.emplace_back(";");
  return tokens;
}

int nesting(Token token) {
  return is_any(token, {"(", "[", "{"}) ? 1 : is_any(token, {")", "]", "}"}) ? -1 : 0;
}

// The tokens from `begin` to before `end`.
struct Operand {
  std::size_t begin = 0;
  std::size_t end = 0;
  Mark mark = Mark::condition;
  std::size_t number = 0;
};

class OperandFinder {
 public:
  explicit OperandFinder(const std::vector<Token>& tokens) : tokens_(tokens) {
    bool is_shared = false;
    for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
      const Token before = tokens[at - 1];
      const bool follows_type = (is_word_letter(before[0]) || before == ">") &&
                                !is_any(before, {"return", "else", "case"});
      is_shared = before != ";" && (is_shared || before == "groupshared");
      if (is_word_letter(tokens[at][0]) &&
          (is_shared ? is_any(tokens[at + 1], {",", ";"}) : follows_type && tokens[at + 1] == "("))
        telling_.insert(tokens[at]);
    }
  }

  // The outer ones first.
  [[nodiscard]] std::vector<Operand> find() const {
    std::vector<Operand> marked;
    for (std::size_t at = 1; at + 1 < tokens_.size(); ++at) {
      if (!is_any(tokens_[at], {"?", "&&", "||"})) continue;
      std::vector<Operand> lazy{
          {at + 1, end_after(at), tokens_[at] == "||" ? Mark::if_false : Mark::if_true, at}};
      if (const std::size_t colon = lazy[0].end; tokens_[at] == "?" && tokens_[colon] == ":")
        lazy.push_back({colon + 1, end_after(colon), Mark::if_false, at});
      if (!could_tell(at + 1, lazy.back().end)) continue;
      marked.push_back({start_before(at), at, Mark::condition, at});
      marked.insert(marked.end(), lazy.begin(), lazy.end());
    }
    std::ranges::sort(marked, std::greater{}, &Operand::end);
    return marked;
  }

 private:
  // Whether evaluating it could be seen. Plain arithmetic is left alone, and so stays a constant
  // where it is one.
  [[nodiscard]] bool could_tell(std::size_t begin, std::size_t end) const {
    for (std::size_t at = begin; at < end; ++at) {
      const Token token = tokens_[at];
      if (is_any(token, {"[", "++", "--", "modf", "frexp", "sincos", "printf"}) ||
          is_assignment(token) || telling_.contains(token) || token.starts_with("Wave") ||
          token.starts_with("Quad") || token.starts_with("Interlocked") ||
          (tokens_[at - 1] == "." && tokens_[at + 1] == "("))
        return true;
    }
    return false;
  }

  // Of the operand to the right of an operator.
  [[nodiscard]] std::size_t end_after(std::size_t sign) const {
    const bool is_logical = is_any(tokens_[sign], {"&&", "||"});
    int depth = 0;
    int questions = 0;
    for (std::size_t at = sign + 1;; ++at) {
      const Token token = tokens_[at];
      depth += nesting(token);
      if (depth < 0 || token == ";") return at;
      if (depth > 0) continue;
      if (is_logical && (is_any(token, {"?", "||", tokens_[sign]}) || is_assignment(token)))
        return at;
      questions += token == "?" ? 1 : token == ":" ? -1 : 0;
      if (questions < 0 || (token == "," && questions == 0 && tokens_[sign] != "?")) return at;
    }
  }

  // Of the one to its left.
  [[nodiscard]] std::size_t start_before(std::size_t sign) const {
    int depth = 0;
    std::size_t start = sign;
    for (std::size_t at = sign - 1;; --at) {
      const Token token = tokens_[at];
      if (is_any(token, {";", "{", "}"})) return start;
      depth -= nesting(token);
      if (depth > 0) continue;
      if (depth < 0 || is_any(token, {",", "?", ":", "return", "else", "do", "case"}) ||
          is_assignment(token) || (token == "||" && tokens_[sign] == "&&") ||
          is_any(tokens_[at - 1], {"if", "while", "for"}))
        return start;
      start = at;
    }
  }

  const std::vector<Token>& tokens_;
  std::set<Token> telling_;  // the source's functions, and its groupshared variables
};

std::string all_equal_by_component() {
  std::string text;
  for (const char* type : {"bool", "int", "uint", "float", "double"}) {
    text += fmt::format("bool lanewise_{0}({1} v) {{ return {0}(v); }} ", kAllEqual, type);
    std::string parts = fmt::format("{}(v.x)", kAllEqual);
    for (int size = 2; size <= 4; ++size) {
      parts += fmt::format(", {}(v.{})", kAllEqual, "xyzw"[size - 1]);
      text += fmt::format("bool{1} lanewise_{0}({2}{1} v) {{ return bool{1}({3}); }} ", kAllEqual,
                          size, type, parts);
    }
  }
  return text;
}

void refuse_half(std::span<const Token> tokens, const std::string& file) {
  constexpr Token kHalf = "half";
  for (const Token token : tokens) {
    if (!token.starts_with(kHalf)) continue;
    const Token shape = token.substr(kHalf.size());
    if (shape.find_first_not_of("1234x") != Token::npos || shape.starts_with('x') ||
        shape.size() == 2 || shape.size() > 3)
      continue;
    throw InputError(
        "{0} uses `half{1}`, which has 16 bits under dxc's -enable-16bit-types and 32 without. For "
        "32, define half{1} as float{1}; for 16, compile with dxc and name the .spv",
        file, shape);
  }
}

}  // namespace

std::optional<std::string> amended_hlsl(std::string_view preprocessed, const std::string& file) {
  const std::vector<Token> tokens = tokens_of(preprocessed);
  refuse_half(tokens, file);
  std::string helpers = std::ranges::count(tokens, kAllEqual) > 0 ? all_equal_by_component() : "";
  std::vector<std::string> before(tokens.size());
  std::vector<std::string> after(tokens.size());
  for (const auto& [begin, end, mark, number] : OperandFinder(tokens).find()) {
    const std::string name = fmt::format("{}{}{}", kMarkPrefix, static_cast<char>(mark), number);
    helpers += fmt::format("void {}() {{}} ", name);
    // The negations make each condition a value of its own, and the last before the next mark.
    before[begin] += fmt::format(" {}({}(), ", mark == Mark::condition ? "!!" : "", name);
    after[end - 1] += ')';
  }
  if (helpers.empty()) return std::nullopt;

  std::string text = helpers + "\n#line 1\n";
  const char* copied = preprocessed.data();
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    text.append(copied, tokens[at].data());
    text += fmt::format("{}{}{}{}", before[at], tokens[at] == kAllEqual ? "lanewise_" : "",
                        tokens[at], after[at]);
    copied = tokens[at].data() + tokens[at].size();
  }
  return text + '\n';
}

}  // namespace lanewise::vulkan
