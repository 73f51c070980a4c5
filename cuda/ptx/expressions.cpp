#include "cuda/ptx/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <compare>

namespace lanewise::cuda::ptx {
namespace {

struct Constant {
  enum class Type { s64, u64, f64, f32 };

  Type type = Type::s64;
  u64 bits = 0;

  [[nodiscard]] bool is_integer() const { return type <= Type::u64; }
  [[nodiscard]] double real() const {
    return type == Type::f32 ? std::bit_cast<float>(static_cast<u32>(bits))
                             : std::bit_cast<double>(bits);
  }
};

Constant truth_of(bool holds) { return {Constant::Type::s64, holds ? 1U : 0U}; }
Constant real_of(double value) { return {Constant::Type::f64, std::bit_cast<u64>(value)}; }

enum class Binary {
  either,
  both,
  bit_or,
  bit_xor,
  bit_and,
  equal,
  unequal,
  less,
  greater,
  at_most,
  at_least,
  shift_left,
  shift_right,
  add,
  subtract,
  multiply,
  divide,
  remainder,
};

struct BinaryOperator {
  std::string_view mark;
  Binary which;
  int precedence;
};

constexpr std::array<BinaryOperator, 18> kBinaryOperators{{{"||", Binary::either, 1},
                                                           {"&&", Binary::both, 2},
                                                           {"|", Binary::bit_or, 3},
                                                           {"^", Binary::bit_xor, 4},
                                                           {"&", Binary::bit_and, 5},
                                                           {"==", Binary::equal, 6},
                                                           {"!=", Binary::unequal, 6},
                                                           {"<", Binary::less, 7},
                                                           {">", Binary::greater, 7},
                                                           {"<=", Binary::at_most, 7},
                                                           {">=", Binary::at_least, 7},
                                                           {"<<", Binary::shift_left, 8},
                                                           {">>", Binary::shift_right, 8},
                                                           {"+", Binary::add, 9},
                                                           {"-", Binary::subtract, 9},
                                                           {"*", Binary::multiply, 10},
                                                           {"/", Binary::divide, 10},
                                                           {"%", Binary::remainder, 10}}};

std::optional<Constant> compared(Binary which, std::partial_ordering order) {
  switch (which) {
    case Binary::equal: return truth_of(std::is_eq(order));
    case Binary::unequal: return truth_of(std::is_neq(order));
    case Binary::less: return truth_of(std::is_lt(order));
    case Binary::greater: return truth_of(std::is_gt(order));
    case Binary::at_most: return truth_of(std::is_lteq(order));
    case Binary::at_least: return truth_of(std::is_gteq(order));
    default: return std::nullopt;
  }
}

std::optional<Constant> on_reals(Binary which, double a, double b) {
  switch (which) {
    case Binary::add: return real_of(a + b);
    case Binary::subtract: return real_of(a - b);
    case Binary::multiply: return real_of(a * b);
    case Binary::divide: return real_of(a / b);
    default: return compared(which, a <=> b);
  }
}

std::optional<Constant> on_integers(Binary which, Constant left, Constant right) {
  const Constant::Type type = std::max(left.type, right.type);
  const bool has_sign = type == Constant::Type::s64;
  const u64 a = left.bits;
  const u64 b = right.bits;
  const auto signed_a = static_cast<i64>(a);
  const auto signed_b = static_cast<i64>(b);
  if (b == 0 && (which == Binary::divide || which == Binary::remainder)) return std::nullopt;
  switch (which) {
    case Binary::either: return truth_of(a != 0 || b != 0);
    case Binary::both: return truth_of(a != 0 && b != 0);
    case Binary::bit_or: return Constant{type, a | b};
    case Binary::bit_xor: return Constant{type, a ^ b};
    case Binary::bit_and: return Constant{type, a & b};
    case Binary::shift_left: return Constant{left.type, a << b % 64};
    case Binary::shift_right:
      return Constant{left.type, left.type == Constant::Type::s64
                                     ? static_cast<u64>(signed_a >> b % 64)
                                     : a >> b % 64};
    case Binary::add: return Constant{type, a + b};
    case Binary::subtract: return Constant{type, a - b};
    case Binary::multiply: return Constant{type, a * b};
    case Binary::divide:
      if (!has_sign) return Constant{type, a / b};
      return Constant{type, signed_b == -1 ? 0 - a : static_cast<u64>(signed_a / signed_b)};
    case Binary::remainder: return Constant{Constant::Type::u64, a % b};
    default: return compared(which, has_sign ? signed_a <=> signed_b : a <=> b);
  }
}

class ConstantReader {
 public:
  explicit ConstantReader(Tokens& in) : in_(in) {}

  Constant expression(u32 depth) {
    const Constant condition = binary(1, depth);
    if (!in_.accept("?")) return condition;
    const Constant then = expression(depth + 1);
    in_.expect(":");
    const Constant otherwise = expression(depth + 1);
    return whole(condition) != 0 ? then : otherwise;
  }

  [[nodiscard]] u64 whole(Constant value) const {
    if (!value.is_integer()) in_.fail("an integer is needed where a float is given");
    return value.bits;
  }

 private:
  Constant binary(int least_precedence, u32 depth) {
    Constant left = unary(depth);
    while (in_.peek() != "," && in_.peek() != ";" && in_.peek() != "]") {
      const auto* next = std::ranges::find(kBinaryOperators, in_.peek(), &BinaryOperator::mark);
      if (next == kBinaryOperators.end() || next->precedence < least_precedence) break;
      in_.take();
      const Constant right = binary(next->precedence + 1, depth + 1);
      std::optional<Constant> result;
      if (left.is_integer() == right.is_integer()) {
        result = left.is_integer() ? on_integers(next->which, left, right)
                                   : on_reals(next->which, left.real(), right.real());
      }
      if (!result) in_.fail(fmt::format("'{}' cannot take these constants", next->mark));
      left = *result;
    }
    return left;
  }

  Constant unary(u32 depth) {
    if (depth >= kDeepestNesting) in_.fail("an expression is nested too deeply");
    if (in_.is_at_number()) return literal();
    if (in_.accept("WARP_SZ")) return {Constant::Type::s64, 32};
    if (in_.accept("+")) return unary(depth + 1);
    if (in_.accept("!")) return truth_of(whole(unary(depth + 1)) == 0);
    if (in_.accept("~")) return {Constant::Type::u64, ~whole(unary(depth + 1))};
    if (in_.accept("-")) {
      const Constant value = unary(depth + 1);
      return value.is_integer() ? Constant{value.type, 0 - value.bits} : real_of(-value.real());
    }
    if (!in_.accept("("))
      in_.fail(fmt::format("an operand is missing before '{:.30}'", in_.peek()));
    const bool has_sign = in_.accept(".s64");
    if (has_sign || in_.accept(".u64")) {
      in_.expect(")");
      return {has_sign ? Constant::Type::s64 : Constant::Type::u64, whole(unary(depth + 1))};
    }
    const Constant inner = expression(depth + 1);
    in_.expect(")");
    return inner;
  }

  Constant literal() {
    const std::string_view token = in_.peek();
    const char mark = token.size() > 2 && token[0] == '0' ? static_cast<char>(token[1] | ' ') : ' ';
    if (mark == 'f' || mark == 'd')
      return {mark == 'f' ? Constant::Type::f32 : Constant::Type::f64, in_.integer()};
    if (mark == 'x' || token.find_first_of(".eE") == std::string_view::npos) {
      const u64 bits = in_.integer();
      return {token.ends_with('U') || bits >> 63 != 0 ? Constant::Type::u64 : Constant::Type::s64,
              bits};
    }
    double value = 0;
    const char* const end = token.data() + token.size();
    const auto [stop, error] = std::from_chars(token.data(), end, value);
    if (error != std::errc{} || stop != end)
      in_.fail(fmt::format("'{:.30}' is not a number", token));
    in_.take();
    return real_of(value);
  }

  Tokens& in_;
};

}  // namespace

Operand read_constant(Tokens& in) {
  const Constant value = ConstantReader(in).expression(0);
  if (value.is_integer()) return {.kind = Operand::Kind::integer, .number = value.bits};
  return {.kind = Operand::Kind::real,
          .number = value.bits,
          .real_bits = value.type == Constant::Type::f32 ? 32U : 64U};
}

u64 read_whole_constant(Tokens& in) {
  ConstantReader reader(in);
  return reader.whole(reader.expression(0));
}

}  // namespace lanewise::cuda::ptx
