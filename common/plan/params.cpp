#include "common/plan/params.hpp"

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

// Four significant digits, but never an exponent or a rounded whole part for everyday figures.
std::string format_real(double value) {
  const bool large = std::fabs(value) >= 1000 && std::fabs(value) < 1e15;
  return large ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

}  // namespace

std::string to_string(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return format_real(*real);
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

const Value* find(const Settings& settings, std::string_view name) {
  const auto found = std::ranges::find(settings, name, &Setting::name);
  return found == settings.end() ? nullptr : &found->value;
}

std::int64_t whole_number(const Settings& settings, std::string_view name) {
  const auto* value = std::get_if<std::int64_t>(find(settings, name));
  if (value == nullptr) throw InputError("the exercise declares no number '{}'", name);
  return *value;
}

Settings with(Settings settings, const Settings& changes) {
  for (auto& setting : settings) {
    if (const Value* changed = find(changes, setting.name)) setting.value = *changed;
  }
  return settings;
}

std::string to_string(const Settings& settings) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : settings) parts.push_back(name + "=" + to_string(value));
  return join(parts, " ");
}

Value Param::parse(std::string_view text) const {
  Value value = std::string(text);
  if (const auto number = parse_size(text)) value = *number;
  require_allowed(value);
  return value;
}

void Param::require_allowed(const Value& value) const {
  const auto* number = std::get_if<std::int64_t>(&value);
  const bool ok = choices.empty() ? number != nullptr && *number >= min && *number <= max
                                  : std::ranges::count(choices, value) > 0;
  if (!ok) throw InputError("{} cannot be '{}'; it takes {}", name, to_string(value), allowed());
}

std::string Param::allowed() const {
  if (choices.empty()) return fmt::format("a whole number from {} to {}", min, max);
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(to_string(choice));
  return "one of " + join(names);
}

Param integer_param(std::string name, std::vector<Value> defaults, std::int64_t min,
                    std::int64_t max) {
  return {std::move(name), [values = std::move(defaults)](const Device&) { return values; }, min,
          max};
}

Param choice_param(std::string name, std::vector<Value> defaults, std::vector<Value> choices) {
  Param param = integer_param(std::move(name), std::move(defaults), 0, 0);
  param.choices = std::move(choices);
  return param;
}

Param size_param(std::string name, SizeDefaults defaults, std::int64_t max) {
  const auto fitted = [defaults](const Device& device) -> std::vector<Value> {
    // Two sides and a baseline with a few buffers each must leave room for the rest of the system.
    constexpr std::uint64_t kBuffersInMemory = 16;
    const std::uint64_t room =
        std::min(device.max_buffer_bytes, device.memory_bytes / kBuffersInMemory);
    std::int64_t size = device.is_cpu() ? defaults.cpu : defaults.gpu;
    while (static_cast<std::uint64_t>(size) * sizeof(std::uint32_t) > room) size /= 2;
    return {size};
  };
  return {.name = std::move(name), .defaults = fitted, .max = max, .is_size = true};
}

}  // namespace lanewise
