#include "vulkan/backend/driver.hpp"

#include "vulkan/backend/instance.hpp"
#include "vulkan/backend/known_faults.hpp"
#include "vulkan/backend/machine_code.hpp"
#include "vulkan/backend/patch.hpp"
#include "vulkan/backend/workload.hpp"
#include "vulkan/frontend/compiler.hpp"

namespace lanewise::vulkan {
namespace {

class VulkanBackend final : public Backend {
 public:
  VulkanBackend(Instance& instance, const Adapter& adapter, bool robust_buffers)
      : instance_(instance), context_(adapter, robust_buffers) {}

  [[nodiscard]] const Device& device() const override { return context_.adapter().device; }

  std::unique_ptr<Workload> prepare(const Plan& plan) override {
    context_.prepare_to_run();
    return std::make_unique<QueueWorkload>(context_, pipelines_, plan);
  }

  void compile_ahead(const Plan& plan) override {
    for (const Pass& pass : plan.passes) {
      if (!pass.vulkan) continue;
      require_within_limits(*pass.vulkan, device());
      const ShaderSettings& settings = pass.vulkan->shader;
      const Shader shader(compile(pass.vulkan->code), *pass.vulkan);
      pipelines_.get(context_, patched_for_driver(shader.module()), reflect(shader, settings),
                     settings);
    }
  }

  MachineCode machine_code(const Launch& launch) override {
    return vulkan::machine_code(context_, launch);
  }

  [[nodiscard]] std::vector<KnownFault> known_faults(const Plan& plan,
                                                     const Device& probed) const override {
    return vulkan::known_faults(plan, probed);
  }

  std::vector<std::string> take_validation_messages() override {
    return instance_.take_validation_messages();
  }

 private:
  Instance& instance_;
  Context context_;
  PipelineCache pipelines_;
};

class VulkanDriver final : public Driver {
 public:
  explicit VulkanDriver(const DriverOptions& options)
      : robust_buffers_(options.robust_buffers), instance_(options.validate) {
    for (VkPhysicalDevice physical : instance_.physical_devices()) {
      Adapter& adapter = adapters_.emplace_back(physical);
      adapter.pins_subgroup_size = adapter.device.subgroup_sizes.contains(options.subgroup_size);
      if (adapter.pins_subgroup_size) adapter.device.subgroup_size = options.subgroup_size;
    }
  }

  [[nodiscard]] std::vector<Device> devices() const override {
    std::vector<Device> devices;
    devices.reserve(adapters_.size());
    for (const Adapter& adapter : adapters_) devices.push_back(adapter.device);
    return devices;
  }

  std::unique_ptr<Backend> open(std::size_t index) override {
    return std::make_unique<VulkanBackend>(instance_, adapters_.at(index), robust_buffers_);
  }

 private:
  bool robust_buffers_;
  Instance instance_;
  std::vector<Adapter> adapters_;
};

}  // namespace

std::unique_ptr<Driver> load_driver(const DriverOptions& options) {
  return std::make_unique<VulkanDriver>(options);
}

}  // namespace lanewise::vulkan
