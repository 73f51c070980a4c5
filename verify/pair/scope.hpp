#pragma once

#include <limits>

#include "verify/pair/manifest.hpp"

namespace lanewise {

// The values that a manifest's expressions see, worked out one param after another.
class Scope {
 public:
  explicit Scope(u32 subgroup_size) : values_{{"subgroup_size", i64{subgroup_size}}} {}

  // A param that `chosen` lacks takes its first value.
  Scope(const Manifest& manifest, const Settings& chosen, u32 subgroup_size);

  // Throws InputError if `value` breaks the param's `min`, `max` or `multiple_of`.
  void add(const ParamSpec& param, const Value& value);

  [[nodiscard]] const Settings& values() const { return values_; }
  [[nodiscard]] Settings params() const { return {values_.begin() + 1, values_.end()}; }

  // Whether every param has a value that the manifest itself gives it.
  [[nodiscard]] bool is_as_declared() const { return as_declared_; }

 private:
  Settings values_;
  bool as_declared_ = true;
};

// What a pair's sizes come to: the elements of its buffers, and its repeats.
long double extent_of(const Manifest& manifest, const Scope& scope);

constexpr i64 kLargestInteger = std::numeric_limits<i64>::max();

}  // namespace lanewise
