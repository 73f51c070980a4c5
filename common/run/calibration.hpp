#pragma once

#include "common/result/result.hpp"
#include "common/run/open_device.hpp"

namespace lanewise {

// The device's system, with each side's empty launch, copy bandwidth and self ratio measured.
System calibrate(OpenDevice& opened);

// The times of a short copy and a long one, in one process.
struct Yardsticks {
  PerApi<std::optional<double>> short_us;
  PerApi<std::optional<double>> long_us;
  bool was_disturbed = false;
};

Yardsticks measure_yardsticks(OpenDevice& opened);

// From those of that many processes.
constexpr std::size_t kDriftProcesses = 6;
void set_drift(System& system, std::span<const Yardsticks> measured);

}  // namespace lanewise
