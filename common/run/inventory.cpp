#include "common/run/inventory.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

// Accepts nvidia-smi's "GPU-" prefix, either case, and no dashes.
std::string uuid_digits(std::string_view uuid) {
  if (uuid.starts_with("GPU-")) uuid.remove_prefix(4);
  std::string digits = in_lower_case(std::string(uuid));
  std::erase(digits, '-');
  return digits;
}

}  // namespace

const Device& any_side(const PhysicalDevice& physical) {
  return physical.vulkan ? *physical.vulkan : physical.cuda.value();
}

std::vector<PhysicalDevice> Inventory::match(const PerApi<std::vector<Device>>& listed) {
  std::vector<PhysicalDevice> devices;
  for (const Api api : kApis) {
    for (const Device& device : listed[api]) {
      const auto same = std::ranges::find_if(devices, [&](const PhysicalDevice& physical) {
        return !physical[api] && any_side(physical).uuid == device.uuid;
      });
      (same == devices.end() ? devices.emplace_back() : *same)[api] = device;
    }
  }
  return devices;
}

bool Inventory::has_hardware() const {
  return !devices.empty() && !any_side(devices.front()).is_simulated();
}

const PhysicalDevice& Inventory::choose(const DeviceOptions& options) const {
  if (options.device.empty() && !has_hardware()) {
    std::vector<std::string> causes;
    for (const Api api : kApis) {
      if (options.wanted[api])
        causes.push_back(fmt::format("{}: {}", title(api), missing[api].value_or("none")));
    }
    throw EnvironmentError("there is no device to run on; `--device sim` needs none.\n{}",
                           join(causes, "\n"));
  }
  if (options.device.empty()) {
    return *std::ranges::max_element(devices, {}, [&](const PhysicalDevice& physical) {
      const auto usable = [&](Api api) { return options.wanted[api] && !obstacle(physical, api); };
      const Device& device = any_side(physical);
      return std::tuple(!device.is_simulated(), std::ranges::count_if(kApis, usable), device.kind);
    });
  }
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (options.device == std::to_string(i) ||
        uuid_digits(options.device) == uuid_digits(any_side(devices[i]).uuid)) {
      return devices[i];
    }
  }
  throw InputError("there is no device '{}'; `lanewise devices` gives their numbers and UUIDs",
                   options.device);
}

std::optional<std::string> Inventory::obstacle(const PhysicalDevice& physical, Api api) const {
  if (physical[api]) {
    if (physical[api]->problem.empty()) return std::nullopt;
    return physical[api]->problem;
  }
  if (missing[api]) return missing[api];
  return fmt::format("no {} driver offers {}; `lanewise devices` shows what each API has",
                     title(api), any_side(physical).name);
}

}  // namespace lanewise
