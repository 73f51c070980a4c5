#pragma once

// What the parent asks of the worker.

#include <map>
#include <optional>
#include <string>

#include "common/device.hpp"
#include "common/plan/element.hpp"
#include "common/plan/params.hpp"

namespace lanewise {

struct RigOptions {
  PerApi<bool> wanted{true, true};
  std::string device;  // a number from `lanewise devices`, or a UUID; the best one if empty
  bool validate = false;
  bool warm = false;
  bool robust_buffers = false;  // Vulkan checks every buffer access
  bool host_visible = false;    // Vulkan's buffers lie in host memory
  u32 subgroup_size = 0;        // one of the device's `subgroup_sizes`; 0 for its usual width
};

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

  [[nodiscard]] std::string name() const { return exercise + "/" + variant; }
  [[nodiscard]] std::string what() const { return pair.empty() ? name() : pair; }
};

}  // namespace lanewise
