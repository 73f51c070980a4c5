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
};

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

  [[nodiscard]] std::string name() const { return exercise + "/" + variant; }
};

}  // namespace lanewise
