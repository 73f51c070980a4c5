#pragma once

#include "cuda/ptx/module.hpp"

namespace lanewise::cuda::ptx {

constexpr u32 kDeepestNesting = 64;

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Words, numbers, strings and marks. A word keeps its dots, so `ld.global.u32` is one.
class Tokens {
 public:
  Tokens(Excerpt excerpt, const std::string& file);

  // Empty at the end.
  [[nodiscard]] std::string_view peek() const { return next_; }
  [[nodiscard]] bool is_at_number() const;
  [[nodiscard]] bool is_at_name() const;
  [[nodiscard]] bool is_at_directive() const { return next_.starts_with('.') && !is_at_number(); }
  [[nodiscard]] u32 line() const { return line_; }

  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::string_view name();
  u64 integer();

  // Each passes quickly over the text: to the brace that closes the next token, or up to the comma
  // or semicolon that ends a value.
  Excerpt skip_braces();
  Excerpt skip_value();
  void skip_statement();

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  // The length of the comment or the string that starts there, or 0.
  [[nodiscard]] std::size_t comment_at(std::size_t at) const;
  [[nodiscard]] std::size_t string_at(std::size_t at) const;
  [[nodiscard]] std::size_t word_at(std::size_t at) const;
  Excerpt skip(bool stops_at_closing_brace);
  void advance_from(std::size_t at);

  std::string_view text_;
  std::size_t start_ = 0;  // of the next token
  std::string_view next_;
  const std::string* file_;
  u32 line_;
};

}  // namespace lanewise::cuda::ptx
