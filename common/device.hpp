#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

enum class Api { cuda, vulkan };
inline constexpr std::array kApis{Api::cuda, Api::vulkan};

constexpr std::string_view key(Api api) { return api == Api::cuda ? "cuda" : "vulkan"; }
constexpr std::string_view title(Api api) { return api == Api::cuda ? "CUDA" : "Vulkan"; }

template <class T>
struct PerApi {
  T cuda{};
  T vulkan{};

  T& operator[](Api api) { return api == Api::cuda ? cuda : vulkan; }
  const T& operator[](Api api) const { return api == Api::cuda ? cuda : vulkan; }
};

struct Dim3 {
  std::uint64_t x = 1;
  std::uint64_t y = 1;
  std::uint64_t z = 1;

  [[nodiscard]] constexpr std::uint64_t volume() const { return x * y * z; }
  bool operator==(const Dim3&) const = default;
};

std::string to_string(const Dim3& size);

// The most blocks along one axis that every Vulkan device allows.
constexpr std::uint64_t kPortableGrid = 65535;

// What one streaming multiprocessor can hold, and the units in which it hands that out.
struct SmLimits {
  std::uint32_t warps = 0;
  std::uint32_t blocks = 0;
  std::uint32_t registers = 0;
  std::uint32_t register_unit = 0;  // a warp's registers are rounded up to this
  std::uint32_t partitions = 0;     // each warp's registers come from one of these
  std::uint32_t shared_bytes = 0;
  std::uint32_t shared_unit = 0;
  std::uint32_t shared_reserved = 0;  // added to every block by the driver
  std::uint32_t architecture = 0;     // 90 for compute capability 9.0
};

// A product that a subgroup can form: an m x k matrix of type `a` times a k x n one of type `b`,
// added to an m x n one of type `sum`. The types are named as a manifest names them.
struct MatrixShape {
  std::uint64_t m = 0;
  std::uint64_t n = 0;
  std::uint64_t k = 0;
  std::string a;
  std::string b;
  std::string sum;

  auto operator<=>(const MatrixShape&) const =
      default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// "16x8x16 of f16 and f16 into f32"
std::string to_string(const MatrixShape& shape);

// Those that PTX's mma.sync forms, in one instruction or two, from compute capability 8.0 on.
std::vector<MatrixShape> mma_sync_shapes();

// In rising order of preference.
enum class DeviceKind { cpu, integrated, discrete };

// What `--device` calls the simulator. It stands in place of a UUID.
constexpr std::string_view kSimulator = "sim";

// One device as one API sees it.
struct Device {
  std::string name;
  std::string uuid;
  std::string driver;
  std::string compiler;
  DeviceKind kind = DeviceKind::discrete;
  std::string problem;  // why it cannot be used; empty if it can

  std::uint32_t subgroup_size = 0;
  std::set<std::uint32_t> subgroup_sizes;  // those that a shader can require
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t max_shared_bytes = 0;
  std::uint64_t max_block_threads = 0;
  Dim3 max_block;
  Dim3 max_grid;
  std::set<std::string> features;
  std::vector<MatrixShape> matrix_shapes;

  // For a driver that takes its width from the environment: the variable, and each width's value.
  std::string width_variable;
  std::map<std::uint32_t, std::string> width_values;

  // Not every API reports these.
  std::optional<std::uint32_t> sm_count;
  std::optional<std::uint64_t> l2_bytes;
  std::optional<SmLimits> sm_limits;

  // Found by running probes (common/run/probes.hpp).
  bool linear_lanes = true;                 // lane == linear index % width, in any block shape
  std::optional<std::uint64_t> loop_limit;  // iterations after which the driver ends all loops

  [[nodiscard]] bool is_cpu() const { return kind == DeviceKind::cpu; }
  [[nodiscard]] bool is_simulated() const { return uuid == kSimulator; }
};

// What a plan may count on when it runs on one device through both APIs.
Device shared_view(const Device& cuda, const Device& vulkan);

// The form that nvidia-smi prints after "GPU-".
std::string format_uuid(const std::array<std::uint8_t, 16>& bytes);

}  // namespace lanewise
