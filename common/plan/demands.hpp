#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace lanewise {

// Of two values of one of Vulkan's limits, whether `a` asks more of a device than `b`. A limit
// whose name starts with "min" is an alignment, and asks more the smaller it is.
inline bool asks_more(std::string_view limit, std::uint64_t a, std::uint64_t b) {
  return limit.starts_with("min") ? a < b : a > b;
}

// What a plan's shaders ask of any device that is to run them, by the specification's names.
struct Demands {
  std::set<std::string> features;               // and extensions
  std::map<std::string, std::uint64_t> limits;  // the most that any pass asks

  void use(const std::string& limit, std::uint64_t amount) {
    std::uint64_t& most = limits.try_emplace(limit, amount).first->second;
    if (asks_more(limit, amount, most)) most = amount;
  }
};

}  // namespace lanewise
