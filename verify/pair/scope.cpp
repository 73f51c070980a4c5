#include "verify/pair/scope.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lanewise {

Scope::Scope(const Manifest& manifest, const Settings& chosen, u32 subgroup_size)
    : Scope(subgroup_size) {
  for (const ParamSpec& param : manifest.params) {
    const Value* value = find(chosen, param.name);
    // Through its text, because an infinity reaches the worker as text.
    add(param, (value != nullptr ? Expression(literal(*value), param.name) : param.values.front())
                   .evaluate(values_));
  }
}

void Scope::add(const ParamSpec& param, const Value& value) {
  const long double number = magnitude_of(value);
  const std::string refusal = fmt::format("does not allow {}={}", param.name, literal(value));
  if (param.min && number < magnitude_of(param.min->evaluate(values_))) param.min->fail(refusal);
  if (param.max && number > magnitude_of(param.max->evaluate(values_))) param.max->fail(refusal);
  if (param.multiple_of &&
      std::fmod(number, param.multiple_of->integer(values_, 1, kLargestInteger)) != 0) {
    param.multiple_of->fail(refusal);
  }
  as_declared_ = as_declared_ && std::ranges::any_of(param.values, [&](const Expression& declared) {
                   return literal(declared.evaluate(values_)) == literal(value);
                 });
  values_.push_back({param.name, value});
}

long double extent_of(const Manifest& manifest, const Scope& scope) {
  long double total = 0;
  const auto value = [&](const Expression& number) {
    return magnitude_of(number.evaluate(scope.values()));
  };
  for (const BufferSpec& buffer : manifest.buffers) {
    if (buffer.count) total += value(*buffer.count);
  }
  for (const PassSpec& pass : manifest.passes) {
    if (pass.repeats) total += value(*pass.repeats);
  }
  return total;
}

}  // namespace lanewise
