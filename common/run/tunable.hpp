#pragma once

// What `tune` may choose for a variant.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/plan/params.hpp"

namespace lanewise {

// The values of one size, from `least` to `most`, that take what is best at `measured`.
struct SizeRange {
  std::string name;
  std::int64_t least = 0;
  std::int64_t measured = 0;
  std::int64_t most = 0;
};

// One choice among values for a param, or for several that must change together.
struct Knob {
  std::optional<Api> side;  // the one whose time it changes; with none, both times are summed
  std::function<std::vector<Settings>(const Settings& now, const Device&)> candidates;
};

inline Knob knob(const std::string& param, const std::vector<Value>& values,
                 std::optional<Api> side = {}) {
  return {side, [=](const Settings&, const Device&) {
            std::vector<Settings> candidates;
            candidates.reserve(values.size());
            for (const Value& value : values) candidates.push_back({{param, value}});
            return candidates;
          }};
}

struct Tunable {
  std::vector<std::vector<SizeRange>> sizes;  // Each is tuned apart.
  std::vector<Knob> knobs;                    // Each is turned once, in order.
};

}  // namespace lanewise
