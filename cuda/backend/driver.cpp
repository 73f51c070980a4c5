#include "cuda/backend/driver.hpp"

#include <array>
#include <bit>

#include "common/error.hpp"
#include "cuda/backend/workload.hpp"
#include "cuda/baselines/baselines.hpp"
#include "cuda/frontend/inspect.hpp"

namespace lanewise::cuda {
namespace {

std::string format_version(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

Dim3 to_dim3(std::span<const int, 3> extents) {
  return {static_cast<u64>(extents[0]), static_cast<u64>(extents[1]), static_cast<u64>(extents[2])};
}

// The units are not among the device's properties. These hold from compute capability 7.5 on.
SmLimits sm_limits(const cudaDeviceProp& properties) {
  return {.warps = static_cast<u32>(properties.maxThreadsPerMultiProcessor / properties.warpSize),
          .blocks = static_cast<u32>(properties.maxBlocksPerMultiProcessor),
          .registers = static_cast<u32>(properties.regsPerMultiprocessor),
          .register_unit = 256,
          .partitions = 4,
          .shared_bytes = static_cast<u32>(properties.sharedMemPerMultiprocessor),
          .shared_unit = properties.major >= 8 ? 128U : 256U,
          .shared_reserved = static_cast<u32>(properties.reservedSharedMemPerBlock),
          .architecture = static_cast<u32>(10 * properties.major + properties.minor)};
}

Device describe(int index, int driver_version) {
  cudaDeviceProp properties{};
  LANEWISE_CUDA(cudaGetDeviceProperties(&properties, index));
  Device device{.name = properties.name,
                .uuid = format_uuid(std::bit_cast<std::array<u8, 16>>(properties.uuid)),
                .driver = fmt::format("CUDA {}, sm_{}{}", format_version(driver_version),
                                      properties.major, properties.minor),
                .kind = properties.integrated != 0 ? DeviceKind::integrated : DeviceKind::discrete,
                .subgroup_size = static_cast<u32>(properties.warpSize),
                .memory_bytes = properties.totalGlobalMem,
                .max_buffer_bytes = properties.totalGlobalMem,
                .max_shared_bytes = properties.sharedMemPerBlock,
                .max_block_threads = static_cast<u64>(properties.maxThreadsPerBlock),
                .max_block = to_dim3(properties.maxThreadsDim),
                .max_grid = to_dim3(properties.maxGridSize),
                .sm_count = properties.multiProcessorCount,
                .l2_bytes = properties.l2CacheSize,
                .sm_limits = sm_limits(properties)};
  if (properties.major >= 8) device.matrix_shapes = mma_sync_shapes();
  try {
    device.compiler = compiler_version();
  } catch (const Unsupported& cause) {
    device.problem = cause.what();
  }
  if (10 * properties.major + properties.minor < 75) {
    device.problem = "the CUDA side needs compute capability 7.5 or later; use --api vulkan";
  }
  return device;
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(int index, Device device) : device_(std::move(device)), context_(index) {}

  [[nodiscard]] const Device& device() const override { return device_; }

  std::unique_ptr<Workload> prepare(const Plan& plan) override {
    auto workload = std::make_unique<StreamWorkload>(context_, plan.buffers);
    for (const Pass& pass : plan.passes) {
      if (!pass.cuda) continue;
      require_within_limits(*pass.cuda, device_);
      workload->add_launch(*pass.cuda);
    }
    return workload;
  }

  void compile_ahead(const Plan& plan) override {
    for (const Pass& pass : plan.passes) {
      if (pass.cuda) compile(pass.cuda->code, context_.architecture());  // into the disk cache
    }
  }

  MachineCode machine_code(const Launch& launch) override {
    return cuda::machine_code(launch, context_.architecture());
  }

  std::optional<PreparedBaseline> prepare_baseline(const Baseline& baseline) override {
    LibraryRoutine routine = library_routine(baseline);
    PreparedBaseline prepared{.name = routine.name, .build = routine.build};
    std::vector<Buffer> buffers = baseline.buffers;
    Buffer& temporary = buffers.emplace_back(
        Buffer{.name = "temporary", .type = ElementType::of<u8>(), .role = Role::scratch});
    for (const BaselineForm& form : routine.forms) {
      prepared.forms.push_back(form.name);
      temporary.count = std::max(temporary.count, form.temporary_bytes);
    }

    auto workload = std::make_unique<StreamWorkload>(context_, buffers);
    const auto chosen = std::make_shared<BaselineForm>(routine.forms.front());
    const auto step = [&](BaselineForm::Step BaselineForm::*part) {
      return [=, owner = workload.get(), this] {
        const std::vector<std::byte*> addresses = owner->addresses();
        if (const auto& call = (*chosen).*part)
          LANEWISE_CUDA(call({addresses, addresses.back(), context_.stream()}));
      };
    };
    workload->add_set_up(step(&BaselineForm::set_up));
    workload->add_step(step(&BaselineForm::run));
    prepared.workload = std::move(workload);
    prepared.choose = [chosen, forms = std::move(routine.forms)](std::size_t form) {
      *chosen = forms.at(form);
    };
    return prepared;
  }

 private:
  Device device_;
  Context context_;
};

class CudaDriver final : public Driver {
 public:
  CudaDriver() {
    int version = 0;
    if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0) {
      throw Unsupported("no NVIDIA driver was found; CUDA needs an NVIDIA GPU and its driver");
    }
    if (version / 1000 < CUDART_VERSION / 1000) {
      throw Unsupported(
          "the NVIDIA driver supports CUDA {}, and this build needs {}; update the driver, or "
          "build "
          "with a CUDA Toolkit of its version",
          format_version(version), CUDART_VERSION / 1000);
    }
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
      throw Unsupported(
          "the NVIDIA driver offers no GPU ({}); check nvidia-smi and CUDA_VISIBLE_DEVICES",
          cudaGetErrorString(status));
    }
    for (int index = 0; index < count; ++index) devices_.push_back(describe(index, version));
  }

  [[nodiscard]] std::vector<Device> devices() const override { return devices_; }

  std::unique_ptr<Backend> open(std::size_t index) override {
    return std::make_unique<CudaBackend>(static_cast<int>(index), devices_.at(index));
  }

 private:
  std::vector<Device> devices_;
};

}  // namespace

std::unique_ptr<Driver> load_driver() { return std::make_unique<CudaDriver>(); }

}  // namespace lanewise::cuda
