#include "common/result/fact.hpp"

#include <algorithm>
#include <cmath>

#include "common/text.hpp"

namespace lanewise {

std::string to_string(const Fact& fact) {
  if (const auto* single = std::get_if<Value>(&fact.value)) return to_string(*single);
  std::vector<std::string> items;
  for (const Value& item : std::get<std::vector<Value>>(fact.value))
    items.push_back(to_string(item));
  return "[" + join(items, " ") + "]";
}

std::optional<double> number_in(const Value& value) {
  if (const auto* whole = std::get_if<i64>(&value)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&value);
  return real != nullptr && std::isfinite(*real) ? std::optional(*real) : std::nullopt;
}

std::vector<double> numbers_in(const Facts& facts, std::string_view name, std::optional<Api> api) {
  std::vector<double> numbers;
  const auto add = [&](const Value& value) {
    if (const auto number = number_in(value)) numbers.push_back(*number);
  };
  for (const Fact& fact : facts) {
    if (fact.name != name || fact.api != api) continue;
    if (const auto* single = std::get_if<Value>(&fact.value)) {
      add(*single);
    } else {
      std::ranges::for_each(std::get<std::vector<Value>>(fact.value), add);
    }
  }
  return numbers;
}

}  // namespace lanewise
