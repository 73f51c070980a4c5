#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/data/element.hpp"
#include "common/plan/params.hpp"

namespace lanewise {

// Arithmetic on 64-bit integers and doubles, with C's precedence. Where C would wrap or trap, it
// throws an InputError that starts with `place`.
class Expression {
 public:
  static constexpr std::size_t kMaxLength = 1000;
  static constexpr std::size_t kMaxDepth = 32;

  // Throws unless `text` is well formed.
  Expression(std::string text, std::string place);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  // An integer or a double.
  [[nodiscard]] Value evaluate(const Settings& scope) const;

  [[nodiscard]] i64 integer(const Settings& scope, i64 min, i64 max) const;

  // A float is rounded to `type`. An integer must fit it.
  [[nodiscard]] Element as(ElementType type, const Settings& scope) const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string text_;
  std::string place_;
  std::vector<std::string> names_;
};

bool is_identifier(std::string_view text);

// Whether an expression gives `name` a meaning of its own.
bool is_reserved(std::string_view name);

// The value of an integer or a double, exactly.
long double magnitude_of(const Value& number);

// Text that an expression or a compiler reads back as the same number: "3", "3.0", "1e-05".
std::string literal(const Value& number);

}  // namespace lanewise
