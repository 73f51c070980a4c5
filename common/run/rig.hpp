#pragma once

#include <memory>
#include <span>
#include <vector>

#include "common/backend.hpp"
#include "common/report/result.hpp"
#include "common/run/inventory.hpp"
#include "common/run/request.hpp"
#include "common/timing/statistics.hpp"

namespace lanewise {

// Both APIs' drivers, as far as they load.
struct Drivers {
  Drivers(const DriverLoader& load, const RigOptions& options);

  // Opens and probes `device`, which this inventory lists.
  std::unique_ptr<Backend> open(Api api, Device& device);

  PerApi<std::unique_ptr<Driver>> loaded;
  Inventory inventory;
};

// Every device, each one probed.
Inventory survey(const DriverLoader& load);

// One physical device, open through every wanted API that has it.
class Rig {
 public:
  struct Entrant {
    Api api;
    Workload* workload;
  };

  Rig(const DriverLoader& load, const RigOptions& options);

  [[nodiscard]] const System& system() const { return system_; }
  [[nodiscard]] const Device& device() const { return device_; }

  // Null for a side that does not run.
  [[nodiscard]] Backend* backend(Api api) const { return backends_[api].get(); }

  // Samples the entrants in turns, with the cache flushed before each sample unless it is to be
  // warm.
  std::vector<Rounds> race(std::span<const Entrant> entrants);

  // The median microseconds of each part of a run, cut before the launches that `splits` lists.
  std::vector<double> time_parts(Entrant entrant, std::span<const std::size_t> splits,
                                 std::size_t samples);

 private:
  Workload* cache_flush(Api api);

  Drivers drivers_;
  System system_;
  Device device_;
  PerApi<std::unique_ptr<Backend>> backends_;
  PerApi<std::unique_ptr<Workload>> flushes_;
};

}  // namespace lanewise
