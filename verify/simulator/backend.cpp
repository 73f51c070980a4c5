#include "verify/simulator/backend.hpp"

#include "verify/simulator/workload.hpp"
#include "vulkan/frontend/compiler.hpp"

namespace lanewise::sim {
namespace {

Device simulated_device(Api api, u32 width) {
  const bool is_cuda = api == Api::cuda;
  Device device{.name = "the simulator",
                .uuid = std::string(kSimulator),
                .driver = is_cuda ? "simulated PTX" : "simulated SPIR-V",
                .kind = DeviceKind::cpu,
                .subgroup_size = is_cuda ? kWarpLanes : width,
                .memory_bytes = u64{16} << 30,
                .max_buffer_bytes = u64{2} << 30,
                .max_shared_bytes = u64{48} << 10,
                .max_block_threads = 1024,
                .max_block = {1024, 1024, 64},
                .max_grid = {(u64{1} << 31) - 1, kPortableGrid, kPortableGrid}};
  for (u32 offered = 1; !is_cuda && offered <= kMostLanes; offered *= 2)
    device.subgroup_sizes.insert(offered);
  if (is_cuda || vulkan::compiles_cooperative_matrices()) device.matrix_shapes = mma_sync_shapes();
  return device;
}

class SimulatedBackend final : public Backend {
 public:
  SimulatedBackend(Api api, const SimulatorOptions& options)
      : api_(api), options_(options), device_(simulated_device(api, options.variation.width)) {}

  [[nodiscard]] const Device& device() const override { return device_; }

  std::unique_ptr<Workload> prepare(const Plan& plan) override {
    return std::make_unique<SimulatedWorkload>(api_, device_, options_, plan);
  }

 private:
  Api api_;
  SimulatorOptions options_;
  Device device_;
};

}  // namespace

std::unique_ptr<Backend> open_simulator(Api api, const SimulatorOptions& options) {
  return std::make_unique<SimulatedBackend>(api, options);
}

}  // namespace lanewise::sim
