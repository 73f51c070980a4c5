#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace lanewise {

// Bit for bit: -0 is not +0, and a NaN equals only the same NaN.
struct Exact {};

// Under the two rules below, a NaN matches any NaN and nothing else, and an infinity only itself.
struct WithinUlp {
  std::uint64_t ulp = 0;
  double absolute = 0;  // A difference up to this passes too.
};

// |actual - expected| <= absolute + relative * |expected|
struct WithinTolerance {
  double relative = 0;
  double absolute = 0;
};

// The same elements, bit for bit, in any order.
struct Permutation {};

struct Violation {
  std::size_t index = 0;
  std::string message;
};

// For output that no reference can predict.
struct Invariant {
  std::string statement;
  std::function<std::optional<Violation>(std::span<const std::byte>)> check;
};

// For a record's padding, which may hold anything and need not be written.
struct Ignored {};

// When two versions of a buffer count as the same.
struct Rule {
  std::variant<Exact, WithinUlp, WithinTolerance, Permutation, Invariant, Ignored> test;
  std::string reason;        // why it cannot be exact
  std::vector<Rule> fields;  // in place of `test`, one for each field of a record

  [[nodiscard]] const Rule& of_field(std::size_t field) const {
    return fields.empty() ? *this : fields[field];
  }
  [[nodiscard]] bool is_ignored() const { return std::holds_alternative<Ignored>(test); }
  [[nodiscard]] bool is_exact() const {
    return std::holds_alternative<Exact>(test) && fields.empty();
  }
};

}  // namespace lanewise
