#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <vector>

#include "common/backend/backend.hpp"
#include "common/result/result.hpp"
#include "common/run/device_options.hpp"
#include "common/run/inventory.hpp"
#include "common/run/monitor.hpp"
#include "common/timing/statistics.hpp"

namespace lanewise {

// Both APIs' drivers, as far as they load. The inventory ends with the simulator.
struct Drivers {
  Drivers(const Languages& languages, const DeviceOptions& options);

  // Opens and probes `device`, which this inventory lists.
  std::unique_ptr<Backend> open(Api api, Device& device);

  PerApi<std::vector<std::unique_ptr<Driver>>> loaded;
  Inventory inventory;
};

// Every device, each one probed.
Inventory survey(const Languages& languages);

// One physical device, open through every wanted API that has it.
class OpenDevice {
 public:
  struct TimedWorkload {
    Api api;
    Workload* workload;
  };

  OpenDevice(const Languages& languages, const DeviceOptions& options);
  // The simulator, whatever device `options` name.
  OpenDevice(const Languages& languages, const DeviceOptions& options,
             const SimulatorOptions& simulated);

  [[nodiscard]] const Languages& languages() const { return languages_; }
  [[nodiscard]] const DeviceOptions& options() const { return options_; }
  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] const Device& device() const { return device_; }

  // Null for a side that does not run.
  [[nodiscard]] Backend* backend(Api api) const { return backends_[api].get(); }

  // Samples the workloads in turns, with their buffers in new places for each round, and the cache
  // flushed before each sample unless it is to be warm.
  std::vector<Rounds> race(std::span<const TimedWorkload> timed);

  // The median microseconds of each part of a run, cut before the launches that `splits` lists.
  std::vector<double> time_parts(TimedWorkload item, std::span<const std::size_t> splits,
                                 std::size_t samples);

  // A quick median, to choose among forms. Its samples are not used again, or a form that was lucky
  // in them would stay lucky.
  double time_trial(TimedWorkload item);

  // What has held the device back since the last call, where that can be known.
  std::vector<std::string> take_disturbances();

 private:
  void open_hardware(PhysicalDevice physical);
  void open_simulator(const SimulatorOptions& simulated);
  Workload* cache_flush(Api api);

  const Languages& languages_;
  DeviceOptions options_;
  std::optional<Drivers> drivers_;
  System system_;
  Device device_;
  PerApi<std::unique_ptr<Backend>> backends_;
  PerApi<std::unique_ptr<Workload>> flushes_;
  std::chrono::steady_clock::time_point last_race_;
  std::optional<Monitor> monitor_;  // Only a timed run needs it.
};

}  // namespace lanewise
