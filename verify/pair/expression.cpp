#include "verify/pair/expression.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

#include "common/error.hpp"

namespace lanewise {
namespace {

constexpr std::array<std::string_view, 3> kFunctions{"ceil_div", "min", "max"};

// From the loosest to the tightest. An empty entry is padding.
constexpr std::array<std::array<std::string_view, 3>, 3> kOperators{
    {{"<<"}, {"+", "-"}, {"*", "/", "%"}}};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Each returns nothing if the result does not fit. No divisor is zero.
std::optional<i64> shifted(i64 value, i64 bits) {
  i64 result = 0;
  if (bits < 0 || bits > 62 || __builtin_mul_overflow(value, i64{1} << bits, &result)) return {};
  return result;
}

std::optional<i64> on_integers(std::string_view operation, i64 a, i64 b) {
  i64 result = 0;
  const auto unless = [&](bool overflow) { return overflow ? std::optional<i64>() : result; };
  if (operation == "+") return unless(__builtin_add_overflow(a, b, &result));
  if (operation == "-") return unless(__builtin_sub_overflow(a, b, &result));
  if (operation == "*") return unless(__builtin_mul_overflow(a, b, &result));
  if (operation == "<<") return shifted(a, b);
  if (operation == "min") return std::min(a, b);
  if (operation == "max") return std::max(a, b);
  if (a == std::numeric_limits<i64>::min() && b == -1) return {};
  if (operation == "/") return a / b;
  if (operation == "%") return a % b;
  return a / b + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
}

double on_reals(std::string_view operation, double a, double b) {
  if (operation == "+") return a + b;
  if (operation == "-") return a - b;
  if (operation == "*") return a * b;
  if (operation == "/") return a / b;
  if (operation == "%") return std::fmod(a, b);
  if (operation == "min") return std::min(a, b);
  if (operation == "max") return std::max(a, b);
  return std::ceil(a / b);
}

// Evaluates as it reads. Without a scope it only checks the form and collects the names.
class Parser {
 public:
  Parser(const Expression& expression, const Settings* scope)
      : expression_(expression), scope_(scope), rest_(expression.text()) {}

  Value parse() {
    Value value = binary(0);
    skip_spaces();
    if (!rest_.empty()) unexpected("an operator (+ - * / % <<)");
    return value;
  }

  std::vector<std::string> names;

 private:
  Value binary(std::size_t level) {
    if (level == kOperators.size()) return operand();
    Value left = binary(level + 1);
    while (true) {
      const auto* const found =
          std::ranges::find_if(kOperators.at(level), [&](auto token) { return accept(token); });
      if (found == kOperators.at(level).end()) return left;
      left = apply(*found, left, binary(level + 1));
    }
  }

  Value operand() {
    if (++depth_ > Expression::kMaxDepth) {
      expression_.fail(fmt::format("is nested more than {} deep", Expression::kMaxDepth));
    }
    Value value;
    if (accept("-")) {
      value = apply("*", i64{-1}, operand());  // Unlike 0 - x, this gives -0.0.
    } else if (accept("+")) {
      value = operand();
    } else if (accept("(")) {
      value = binary(0);
      expect(")");
    } else {
      value = !rest_.empty() && (is_digit(rest_[0]) || rest_[0] == '.') ? number() : named();
    }
    --depth_;
    return value;
  }

  Value number() {
    const bool hexadecimal = rest_.starts_with("0x");
    const char* const begin = rest_.data() + (hexadecimal ? 2 : 0);
    const char* const end = rest_.data() + rest_.size();
    i64 whole = 0;
    double real = 0;
    const auto as_whole = std::from_chars(begin, end, whole, hexadecimal ? 16 : 10);
    const auto as_real = hexadecimal ? as_whole : std::from_chars(begin, end, real);
    const bool is_real = as_real.ptr > as_whole.ptr;
    const auto [stop, error] = is_real ? as_real : as_whole;
    if (error == std::errc::result_out_of_range) expression_.fail("has a number out of range");
    if (error != std::errc{} || *begin == '-') unexpected("a number");
    rest_.remove_prefix(static_cast<std::size_t>(stop - rest_.data()));
    return is_real ? Value(real) : Value(whole);
  }

  Value named() {
    const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_word_letter));
    if (name.empty()) unexpected("a number, a name or '('");
    rest_.remove_prefix(name.size());
    if (accept("(")) return call(name);
    if (name == "inf") return HUGE_VAL;
    if (name == "nan") return std::nan("");
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    if (scope_ == nullptr) return {};
    const Value* value = find(*scope_, name);
    if (value == nullptr) expression_.fail(fmt::format("uses '{}', which has no value", name));
    return *value;
  }

  Value call(const std::string& function) {
    if (std::ranges::count(kFunctions, function) == 0) {
      expression_.fail(fmt::format("calls '{}'; there are ceil_div, min and max", function));
    }
    Value value = binary(0);
    expect(",");
    do {
      value = apply(function, value, binary(0));
    } while (function != "ceil_div" && accept(","));
    expect(")");
    return value;
  }

  [[nodiscard]] Value apply(std::string_view operation, const Value& a, const Value& b) const {
    if (scope_ == nullptr) return {};
    const auto left = static_cast<double>(magnitude_of(a));
    const auto right = static_cast<double>(magnitude_of(b));
    const bool divides = operation == "/" || operation == "%" || operation == "ceil_div";
    if (divides && right == 0) expression_.fail("divides by zero");
    if (std::holds_alternative<i64>(a) && std::holds_alternative<i64>(b)) {
      if (const auto result = on_integers(operation, std::get<i64>(a), std::get<i64>(b))) {
        return *result;
      }
    } else if (operation == "<<") {
      expression_.fail("shifts a float");
    } else if (const double result = on_reals(operation, left, right);
               std::isfinite(result) || !std::isfinite(left) || !std::isfinite(right)) {
      return result;
    }
    expression_.fail(fmt::format("overflows at {} {} {}", literal(a), operation, literal(b)));
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (token.empty() || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) unexpected(fmt::format("'{}'", token));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    expression_.fail(rest_.empty() ? fmt::format("needs {} at its end", wanted)
                                   : fmt::format("needs {} at '{:.20}'", wanted, rest_));
  }

  const Expression& expression_;
  const Settings* scope_;
  std::string_view rest_;
  std::size_t depth_ = 0;
};

}  // namespace

Expression::Expression(std::string text, std::string place)
    : text_(std::move(text)), place_(std::move(place)) {
  if (text_.size() > kMaxLength) fail(fmt::format("is over {} characters long", kMaxLength));
  Parser parser(*this, nullptr);
  parser.parse();
  names_ = std::move(parser.names);
}

Value Expression::evaluate(const Settings& scope) const { return Parser(*this, &scope).parse(); }

i64 Expression::integer(const Settings& scope, i64 min, i64 max) const {
  const Value value = evaluate(scope);
  const long double number = magnitude_of(value);
  if (number != std::floor(number) || number < min || number > max) {
    fail(
        fmt::format("is {}, and a whole number from {} to {} is needed", literal(value), min, max));
  }
  return static_cast<i64>(number);
}

Element Expression::as(ElementType type, const Settings& scope) const {
  const Value value = evaluate(scope);
  const auto element = Element::nearest(type, magnitude_of(value));
  if (!element) fail(fmt::format("is {}, which {} cannot hold", literal(value), type.name()));
  return *element;
}

void Expression::fail(std::string_view cause) const {
  constexpr std::size_t kShown = 60;
  throw InputError("{}: '{}{}' {}", place_, text_.substr(0, kShown),
                   text_.size() > kShown ? "..." : "", cause);
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_letter);
}

bool is_reserved(std::string_view name) {
  return name == "inf" || name == "nan" || name == "subgroup_size";
}

long double magnitude_of(const Value& number) {
  if (const auto* whole = std::get_if<i64>(&number)) return *whole;
  return std::get<double>(number);
}

std::string literal(const Value& number) {
  const auto* real = std::get_if<double>(&number);
  if (real == nullptr) return to_string(number);
  const std::string digits = fmt::format("{}", *real);
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace lanewise
