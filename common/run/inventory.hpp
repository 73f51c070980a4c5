#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/device.hpp"
#include "common/run/device_options.hpp"

namespace lanewise {

// One piece of hardware, as each API that has it sees it.
using PhysicalDevice = PerApi<std::optional<Device>>;

const Device& any_side(const PhysicalDevice& physical);

struct Inventory {
  std::vector<PhysicalDevice> devices;         // `--device N` counts these
  PerApi<std::optional<std::string>> missing;  // why an API has none

  // Joins the two APIs' lists by UUID, never by name or order.
  static std::vector<PhysicalDevice> match(const PerApi<std::vector<Device>>& listed);

  [[nodiscard]] bool has_hardware() const;

  // The device asked for, or else the real one with the most of the wanted APIs and then the best
  // kind.
  [[nodiscard]] const PhysicalDevice& choose(const DeviceOptions& options) const;

  // Why `api` cannot run on `physical`; nothing if it can.
  [[nodiscard]] std::optional<std::string> obstacle(const PhysicalDevice& physical, Api api) const;
};

}  // namespace lanewise
