#pragma once

// The parent opens neither API. A worker process holds both, so that a hang or a crash costs one
// case.

#include <chrono>
#include <memory>

#include "common/backend/backend.hpp"
#include "common/plan/case.hpp"
#include "common/result/json.hpp"
#include "common/run/device_options.hpp"
#include "common/run/disassemble.hpp"
#include "common/run/inventory.hpp"
#include "common/simulate/variations.hpp"
#include "common/worker/process.hpp"

namespace lanewise {

// The worker's main loop: answers calls until the parent has gone.
void serve(const Languages& languages);

// The parent's side. Starts the process when it is needed, and again after a timeout or a fault.
class Worker {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit Worker(DeviceOptions options = {}, Environment environment = {})
      : options_(std::move(options)), environment_(std::move(environment)) {}

  Inventory survey();
  System open();
  System calibrate();

  // Saves time when those cases are run. A failure is left for them to meet.
  void compile_ahead(const std::vector<Case>& cases, Seconds timeout);

  // A timeout or a crash becomes the case's result. It also puts what `save_to` asks for in place.
  Result run(const Case& request, Seconds timeout);

  // Here they are thrown.
  WidthRun run_at_width(const Case& request, const Snapshot& standard, Seconds timeout);
  Variations simulate_variations(const Case& request, const std::string& profile, Seconds timeout);
  Result simulate_both_sides(const Case& request, Seconds timeout);
  std::vector<Disassembly> disassemble(const SelectionOptions& selection, bool for_radv);

 private:
  Json call_opened(std::string_view name, const Json& argument, Seconds timeout);
  Json call(std::string_view name, const Json& argument, Seconds timeout);

  DeviceOptions options_;
  Environment environment_;
  u32 width_ = 0;
  std::unique_ptr<WorkerProcess> process_;
};

}  // namespace lanewise
