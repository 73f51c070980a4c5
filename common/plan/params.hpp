#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/device.hpp"

namespace lanewise {

// The value of a param or a fact.
using Value = std::variant<std::int64_t, double, bool, std::string>;

std::string to_string(const Value& value);

struct Setting {
  std::string name;
  Value value;

  bool operator==(const Setting&) const = default;
};

// A value for each param, in the order declared.
using Settings = std::vector<Setting>;

const Value* find(const Settings& settings, std::string_view name);

// Throws InputError unless `name` is there and is a whole number.
std::int64_t whole_number(const Settings& settings, std::string_view name);

// `settings` with each of `changes` replacing the value of that name.
Settings with(Settings settings, const Settings& changes);

// "n=1000 block=32"
std::string to_string(const Settings& settings);

// The largest size of any buffer: kernels index with 32 bits and round sizes up to whole tiles.
constexpr std::int64_t kMaxSize = std::int64_t{1} << 31;

// Something about an exercise that `--set` can change.
struct Param {
  std::string name;
  std::function<std::vector<Value>(const Device&)> defaults;  // several make a sweep
  std::int64_t min = 0;
  std::int64_t max = kMaxSize;
  std::vector<Value> choices;  // if any, the only values allowed

  // If set, gives the default instead, from the params that are declared before it.
  std::function<Value(const Settings& earlier, const Device&)> fit;
  bool is_size = false;  // A smaller value poses the same problem with less work.

  // Reads an integer (`1024`, `2^10`) or one of the choices. Throws InputError.
  [[nodiscard]] Value parse(std::string_view text) const;
  void require_allowed(const Value& value) const;

  // "0 to 1024", "one of ones, exact"
  [[nodiscard]] std::string allowed() const;
};

Param integer_param(std::string name, std::vector<Value> defaults, std::int64_t min,
                    std::int64_t max);

Param choice_param(std::string name, std::vector<Value> defaults, std::vector<Value> choices);

struct SizeDefaults {
  std::int64_t gpu = 0;
  std::int64_t cpu = 0;
};

// A problem size. Its default is halved until a few buffers of that many words fit the device.
Param size_param(std::string name, SizeDefaults defaults, std::int64_t max = kMaxSize);

}  // namespace lanewise
