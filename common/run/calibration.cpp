#include "common/run/calibration.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "common/check/compare.hpp"
#include "common/data/random.hpp"
#include "common/timing/drift.hpp"

namespace lanewise {
namespace {

constexpr u64 kBlock = 256;
constexpr u64 kQuadBytes = 16;
constexpr u64 kTileBytes = u64{4} << 20;

Plan calibration_plan(const std::string& kernel, u64 bytes, Dim3 block) {
  const auto buffer = [&](const char* name) {
    return Buffer{
        .name = name, .type = ElementType::of<u8>(), .count = bytes, .role = Role::scratch};
  };
  const Dim3 grid{bytes / kQuadBytes / block.x};
  return {.buffers = {buffer("source"), buffer("target")},
          .passes = {builtin_pass({"calibrate", kernel}, grid, block, {"source", "target"})}};
}

// Far beyond any cache, where that fits.
u64 copy_bytes(const Device& device) {
  const u64 wanted = device.is_cpu() ? u64{16} << 20 : u64{1} << 30;
  const u64 most = std::min({wanted, device.max_buffer_bytes, device.memory_bytes / 8,
                             device.max_grid.x * kBlock * kQuadBytes});
  return std::max(std::bit_floor(most), kTileBytes);
}

// A copy of one random tile, repeated, so that the host never holds the whole buffer.
class Copy {
 public:
  Copy(Backend& backend, u64 bytes)
      : bytes_(bytes),
        tile_(kTileBytes),
        workload_(backend.prepare(calibration_plan("copy", bytes, {kBlock}))) {
    const RandomStream random(0, "copy");
    const auto words = writable_as<u64>(tile_);
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = random[i].bits;
    Memory& source = workload_->memory(0);
    for (u64 at = 0; at < bytes_; at += kTileBytes) source.write(source.layout().begin + at, tile_);
    workload_->memory(1).fill({});
    workload_->run();
  }

  [[nodiscard]] Workload* workload() const { return workload_.get(); }

  void verify() const {
    Memory& target = workload_->memory(1);
    std::size_t offset = 0;
    target.read(target.layout().begin, bytes_, [&](std::span<const std::byte> chunk) {
      while (!chunk.empty()) {
        const std::size_t size = std::min(chunk.size(), kTileBytes - offset);
        if (!same_bytes(chunk.first(size), std::span(tile_).subspan(offset, size))) {
          throw EnvironmentError(
              "the device got a plain copy wrong; check its driver and its memory");
        }
        chunk = chunk.subspan(size);
        offset = (offset + size) % kTileBytes;
      }
    });
  }

 private:
  u64 bytes_;
  Bytes tile_;
  std::unique_ptr<Workload> workload_;
};

void measure_copy(OpenDevice& opened, Api api, System& system) {
  const u64 bytes = copy_bytes(opened.device());
  const Copy first(*opened.backend(api), bytes);
  const Copy second(*opened.backend(api), bytes);
  const auto rounds = opened.race(std::array{OpenDevice::TimedWorkload{api, first.workload()},
                                             OpenDevice::TimedWorkload{api, second.workload()}});
  first.verify();
  second.verify();
  system.self_ratio[api] = ratio_of_medians(rounds[1], rounds[0]).value;
  system.copy_gb_per_s[api] =
      2 * static_cast<double>(bytes) / summarise(rounds[0]).median_us / 1000;
}

void measure_empty_launch(OpenDevice& opened, Api api, System& system) {
  const auto workload = opened.backend(api)->prepare(calibration_plan("nothing", kQuadBytes, {1}));
  workload->run();
  system.empty_launch_us[api] =
      summarise(opened.race(std::array{OpenDevice::TimedWorkload{api, workload.get()}})[0])
          .median_us;
}

}  // namespace

System calibrate(OpenDevice& opened) {
  System system = opened.system();
  for (const Api api : kApis) {
    if (opened.backend(api) == nullptr) continue;
    measure_copy(opened, api, system);
    measure_empty_launch(opened, api, system);
  }
  return system;
}

Yardsticks measure_yardsticks(OpenDevice& opened) {
  constexpr u64 kShortBytes = u64{64} << 10;
  const u64 long_bytes = copy_bytes(opened.device()) / 4;
  Yardsticks measured;
  opened.take_disturbances();
  for (const auto& [bytes, times] :
       {std::pair{kShortBytes, &measured.short_us}, {long_bytes, &measured.long_us}}) {
    std::vector<std::unique_ptr<Workload>> copies;
    std::vector<OpenDevice::TimedWorkload> timed;
    for (const Api api : kApis) {
      if (opened.backend(api) == nullptr) continue;
      auto& copy = copies.emplace_back(
          opened.backend(api)->prepare(calibration_plan("copy", bytes, {kBlock})));
      copy->memory(0).fill(std::byte{0x5a});
      copy->run();
      timed.push_back({api, copy.get()});
    }
    const std::vector<Rounds> rounds = opened.race(timed);
    for (std::size_t i = 0; i < timed.size(); ++i)
      (*times)[timed[i].api] = summarise(rounds[i]).median_us;
  }
  measured.was_disturbed = !opened.take_disturbances().empty();
  return measured;
}

void set_drift(System& system, std::span<const Yardsticks> measured) {
  for (const Api api : kApis) {
    if (!system.devices[api]) continue;
    std::vector<double> short_us;
    std::vector<double> long_us;
    for (const Yardsticks& process : measured) {
      short_us.push_back(process.short_us[api].value());
      long_us.push_back(process.long_us[api].value());
    }
    const Drift drift = Drift::of(short_us, long_us);
    system.drift_us[api] = drift.fixed_us;
    system.drift_share[api] = drift.share;
  }
}

}  // namespace lanewise
