#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/data/element.hpp"
#include "common/device.hpp"
#include "common/plan/params.hpp"

namespace lanewise {

constexpr std::size_t kMaxCases = 10000;  // in the sweep of one variant

// One variant with one value for each param.
struct Case {
  std::string exercise;
  std::string variant;
  Settings params;
  bool edge = false;
  u64 seed = 1;
  bool timed = false;
  std::map<std::string, std::string> inputs;  // buffer, and the file that fills it
  std::optional<std::string> save_to;

  // For a user's pair.
  std::string pair;  // its manifest or folder, as the command line gave it
  Settings chosen;   // the params taken from --set or a list; the manifest works out the others
  bool run_reference = false;
  std::string unreadable;  // why it cannot be read, if so

  [[nodiscard]] std::string name() const { return exercise + "/" + variant; }
  [[nodiscard]] std::string what() const { return pair.empty() ? name() : pair; }
};

}  // namespace lanewise
