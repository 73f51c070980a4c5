#include "common/run/open_device.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "common/run/probes.hpp"
#include "common/text.hpp"
#include "common/timing/sampler.hpp"
#include "common/version.hpp"

namespace lanewise {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

// Reads several times the cache's size. Writing it instead would leave dirty lines, whose
// write-back would be charged to the kernel being timed.
Plan flush_plan(const Device& device) {
  constexpr u64 kAssumedL2Bytes = 64 << 20;  // Vulkan does not report it.
  constexpr u64 kFlushBlock = 256;
  constexpr u64 kFlushQuadBytes = 16;
  const u64 bytes = std::min({4 * device.l2_bytes.value_or(kAssumedL2Bytes),
                              device.max_buffer_bytes, device.memory_bytes / 8});
  const u64 blocks = std::min(bytes / kFlushQuadBytes / kFlushBlock, device.max_grid.x);
  const std::size_t words = blocks * kFlushBlock * 4;
  return {.buffers = {{.name = "filler",
                       .type = ElementType::of<u32>(),
                       .count = words,
                       .role = Role::scratch}},
          .passes = {
              builtin_pass({"calibrate", "flush"}, {blocks}, {kFlushBlock}, {"filler", "filler"})}};
}

System system_for(const DeviceOptions& options) {
  return {.version = std::string(version()),
          .commit = std::string(commit()),
          .date = utc_now(),
          .robust_buffers = options.robust_buffers,
          .host_visible = options.host_visible};
}

constexpr const char* kLeftOut = "--api left it out";

}  // namespace

Drivers::Drivers(const Languages& languages, const DeviceOptions& options) {
  PerApi<std::vector<Device>> listed;
  for (const Api api : kApis) {
    // A device's number must not depend on --api, so both are listed when one is chosen.
    if (!options.wanted[api] && options.device.empty()) continue;
    for (const DriverLoader& load : languages[api].drivers) {
      try {
        loaded[api].push_back(load({.validate = options.validate,
                                    .robust_buffers = options.robust_buffers,
                                    .subgroup_size = options.subgroup_size}));
        std::ranges::copy(loaded[api].back()->devices(), std::back_inserter(listed[api]));
      } catch (const Unsupported& absent) {
        inventory.missing[api] = absent.what();
      }
    }
  }
  inventory.devices = Inventory::match(listed);
  PhysicalDevice& simulator = inventory.devices.emplace_back();
  for (const Api api : kApis) simulator[api] = languages[api].simulator({})->device();
}

std::unique_ptr<Backend> Drivers::open(Api api, Device& device) {
  for (const auto& driver : loaded[api]) {
    const std::vector<Device> listed = driver->devices();
    const auto found = std::ranges::find_if(listed, [&](const Device& other) {
      return other.uuid == device.uuid && other.driver == device.driver;
    });
    if (found == listed.end()) continue;
    auto backend = driver->open(static_cast<std::size_t>(found - listed.begin()));
    device = probe(*backend);
    return backend;
  }
  throw EnvironmentError("{} has gone from its driver's list", device.name);
}

Inventory survey(const Languages& languages) {
  Drivers drivers(languages, {});
  for (PhysicalDevice& physical : drivers.inventory.devices) {
    for (const Api api : kApis) {
      if (drivers.inventory.obstacle(physical, api) || physical[api]->is_simulated()) continue;
      try {
        drivers.open(api, *physical[api]);
      } catch (const Error& error) {
        physical[api]->problem = error.what();
      }
    }
  }
  return drivers.inventory;
}

OpenDevice::OpenDevice(const Languages& languages, const DeviceOptions& options)
    : languages_(languages), options_(options), system_(system_for(options)) {
  if (options.device != kSimulator) {
    const PhysicalDevice& chosen = drivers_.emplace(languages, options).inventory.choose(options);
    if (!any_side(chosen).is_simulated()) {
      open_hardware(chosen);
      return;
    }
  }
  open_simulator({});
}

OpenDevice::OpenDevice(const Languages& languages, const DeviceOptions& options,
                       const SimulatorOptions& simulated)
    : languages_(languages), options_(options), system_(system_for(options)) {
  open_simulator(simulated);
}

void OpenDevice::open_simulator(const SimulatorOptions& simulated) {
  system_.simulated = true;
  for (const Api api : kApis) {
    if (options_.wanted[api]) {
      backends_[api] = languages_[api].simulator(simulated);
      system_.devices[api] = backends_[api]->device();
    } else {
      system_.not_run[api] = kLeftOut;
    }
  }
  device_ = system_.planning_device();
}

void OpenDevice::open_hardware(PhysicalDevice physical) {
  std::vector<std::string> causes;
  for (const Api api : kApis) {
    auto& not_run = system_.not_run[api];
    not_run = options_.wanted[api] ? drivers_->inventory.obstacle(physical, api) : kLeftOut;
    if (!not_run) {
      backends_[api] = drivers_->open(api, *physical[api]);
      not_run = drivers_->inventory.obstacle(physical, api);  // The probes may have found one.
    }
    if (not_run) {
      backends_[api].reset();
      causes.push_back(fmt::format("{}: {}", title(api), *not_run));
    } else {
      system_.devices[api] = physical[api];
    }
  }
  if (causes.size() == kApis.size())
    throw EnvironmentError("neither side can run.\n{}", join(causes, "\n"));
  device_ = system_.planning_device();
  system_.cache_flushed = !options_.warm && !device_.is_cpu();
}

std::vector<Rounds> OpenDevice::race(std::span<const TimedWorkload> timed) {
  std::vector<SampleSource> sources;
  for (const TimedWorkload& item : timed) {
    sources.emplace_back([item, flush = cache_flush(item.api)](std::size_t samples) {
      return item.workload->time(samples, flush, {});
    });
  }
  // A CPU driver's times are only indicative, and it has no clocks to raise.
  const StoppingRule on_cpu{
      .precision = 0.02, .budget = std::chrono::milliseconds(100), .warm_up = {}, .min_rounds = 5};
  const StoppingRule on_gpu{.warm_up = warm_up_after(std::chrono::steady_clock::now() - last_race_,
                                                     backends_.cuda != nullptr)};
  auto rounds = sample_in_turns(sources, device_.is_cpu() ? on_cpu : on_gpu, [&] {
    for (const TimedWorkload& item : timed) item.workload->relocate();
  });
  last_race_ = std::chrono::steady_clock::now();
  return rounds;
}

std::vector<std::string> OpenDevice::take_disturbances() {
  if (!monitor_) monitor_.emplace(device_.uuid);
  return monitor_->take_disturbances();
}

std::vector<double> OpenDevice::time_parts(TimedWorkload item, std::span<const std::size_t> splits,
                                           std::size_t samples) {
  const std::vector<double> times = item.workload->time(samples, cache_flush(item.api), splits);
  std::vector<std::vector<double>> by_part(splits.size() + 1);
  for (std::size_t i = 0; i < times.size(); ++i) by_part[i % by_part.size()].push_back(times[i]);
  std::vector<double> medians;
  medians.reserve(by_part.size());
  for (const auto& part : by_part) medians.push_back(quantile(part, 0.5));
  return medians;
}

double OpenDevice::time_trial(TimedWorkload item) {
  constexpr std::size_t kTrialSamples = 7;
  item.workload->run();  // Its code may be loaded only now.
  const auto start = std::chrono::steady_clock::now();
  if (!device_.is_cpu() && backends_.cuda == nullptr) {
    const auto warm_up = warm_up_after(start - last_race_, false);
    while (std::chrono::steady_clock::now() - start < warm_up) time_parts(item, {}, kTrialSamples);
  }
  const double time = time_parts(item, {}, kTrialSamples).front();
  last_race_ = std::chrono::steady_clock::now();
  return time;
}

Workload* OpenDevice::cache_flush(Api api) {
  if (system_.cache_flushed && !flushes_[api]) {
    flushes_[api] = backends_[api]->prepare(flush_plan(device_));
    flushes_[api]->memory(0).fill(std::byte{0x5a});
    flushes_[api]->run();
  }
  return flushes_[api].get();
}

}  // namespace lanewise
