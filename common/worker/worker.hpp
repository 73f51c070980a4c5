#pragma once

// The parent opens neither API. A worker process holds both, so that a hang or a crash costs one
// case.

#include <chrono>
#include <memory>

#include "common/backend/backend.hpp"
#include "common/plan/case.hpp"
#include "common/result/json.hpp"
#include "common/run/device_options.hpp"
#include "common/run/inventory.hpp"
#include "common/run/open_device.hpp"
#include "common/run/trial.hpp"
#include "common/worker/process.hpp"

namespace lanewise {

// What a worker holds between calls.
struct Serving {
  const Languages& languages;
  const Planner& (*planner_of)(const Case&);
  std::optional<OpenDevice> opened;

  [[nodiscard]] Case read_case(const Json& json) const;
};

// What a worker answers beyond opening a device, by name. "run" must be among them, and the name of
// any other that runs a case starts with that word.
using Calls = std::map<std::string, std::function<Json(Serving&, const Json& argument)>>;

// The worker's main loop: answers calls until the parent has gone.
void serve(Serving& serving, const Calls& further);

// The parent's side. Starts the process when it is needed, and again after a timeout or a fault.
class Worker {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit Worker(DeviceOptions options = {}, Environment environment = {})
      : options_(std::move(options)), environment_(std::move(environment)) {}

  Inventory survey();
  System open();
  System calibrate();
  Trial try_candidates(const Case& request, std::optional<Api> side,
                       const std::vector<Settings>& candidates);

  // Saves time when those cases are run. A failure is left for them to meet.
  void compile_ahead(const std::vector<Case>& cases, Seconds timeout);

  // A timeout or a crash becomes the case's result. It also puts what `save_to` asks for in place.
  Result run(const Case& request, Seconds timeout);

  // Make one of the further calls. Here a timeout or a crash is thrown.
  Json call(std::string_view name, const Json& argument, Seconds timeout);
  Json call_opened(std::string_view name, const Json& argument, Seconds timeout);

  [[nodiscard]] const DeviceOptions& options() const { return options_; }

 private:
  // Measured once for each card and driver, and kept in the cache.
  void add_drift(System& system);

  DeviceOptions options_;
  Environment environment_;
  u32 width_ = 0;
  std::unique_ptr<WorkerProcess> process_;
};

}  // namespace lanewise
