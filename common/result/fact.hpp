#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/data/element.hpp"
#include "common/plan/params.hpp"

namespace lanewise {

// Something that an exercise teaches, read from the device's output.
struct Fact {
  std::string name;
  std::variant<Value, std::vector<Value>> value;
  std::optional<Api> api;  // set where each side has its own
};

using Facts = std::vector<Fact>;

// Lanes drawn from the device's output: a caption, and then lines for a fixed-width font.
using Picture = std::vector<std::string>;

// The value alone: "16064", "[120 68]".
std::string to_string(const Fact& fact);

// Nothing unless it is a finite number.
std::optional<double> number_in(const Value& value);

// The numbers that the fact `name` holds, be it one or a list.
std::vector<double> numbers_in(const Facts& facts, std::string_view name,
                               std::optional<Api> api = {});

template <class T>
Value value_of(const T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<double>(value);
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    return static_cast<i64>(value);
  } else {
    return value;
  }
}

template <class T>
Fact fact(std::string name, const T& value, std::optional<Api> api = {}) {
  return {std::move(name), value_of(value), api};
}

template <class Range>
Fact list_fact(std::string name, const Range& values, std::optional<Api> api = {}) {
  std::vector<Value> list;
  list.reserve(values.size());
  for (const auto& value : values) list.push_back(value_of(value));
  return {std::move(name), std::move(list), api};
}

}  // namespace lanewise
