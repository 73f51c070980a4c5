#include "report/disassembly/disassemble.hpp"

#include <set>

#include "common/lists.hpp"
#include "common/run/run_case.hpp"
#include "report/disassembly/differences.hpp"

namespace lanewise {
namespace {

// Planning computes the references too, so a device that is only compiled for gets small buffers.
constexpr u64 kSmallBuffers = u64{128} << 20;

Device absent_h100() {
  return {.subgroup_size = 32,
          .memory_bytes = u64{80} << 30,
          .max_buffer_bytes = kSmallBuffers,
          .max_shared_bytes = u64{48} << 10,
          .max_block_threads = 1024,
          .max_block = {1024, 1024, 64},
          .max_grid = {kMaxSize - 1, kPortableGrid, kPortableGrid},
          .matrix_shapes = mma_sync_shapes(),
          .sm_count = 132,
          .sm_limits =
              SmLimits{.shared_bytes = 228 << 10, .shared_reserved = 1 << 10, .architecture = 90}};
}

// Reads each side's code, from its backend where it has one.
class CodeReader {
 public:
  CodeReader(const Languages& languages, PerApi<Backend*> backends)
      : languages_(languages), backends_(backends) {}

  // A pass's kernel must be read before its shader, since only CUDA names the architecture.
  Disassembly read(Api api, const Launch& launch) {
    Disassembly found{.kernel = launch.code.entry, .side = std::string(title(api))};
    try {
      MachineCode code = machine_code(api, launch);
      found.figures = std::move(code.figures);
      if (!code.target.empty()) found.side += ", " + (target_ = code.target);
      if (code.binary.empty()) {
        found.text = std::move(code.text);
      } else if (target_.empty()) {
        found.problem = "NVIDIA's code can be read only beside a kernel that CUDA compiled for it";
      } else {
        found.text = languages_.cuda.disassemble(code.binary, target_);
      }
    } catch (const Unsupported& cause) {
      found.problem = cause.what();
    }
    return found;
  }

  void take_target_from_cuda() {
    if (backends_.cuda != nullptr)
      read(Api::cuda, *builtin_pass({"calibrate", "nothing"}, {}, {}, {}).cuda);
  }

 private:
  [[nodiscard]] MachineCode machine_code(Api api, const Launch& launch) const {
    if (backends_[api] != nullptr) return backends_[api]->machine_code(launch);
    if (languages_[api].machine_code) return languages_[api].machine_code(launch);
    throw Unsupported("a shader's code comes from a GPU's driver; with none, try --target gfx1100");
  }

  const Languages& languages_;
  PerApi<Backend*> backends_;
  std::string target_;
};

std::string key_of(const Pass& pass) {
  std::string key;
  for (const Api api : kApis) {
    if (!pass[api]) continue;
    key += pass[api]->code.fingerprint() + to_string(pass[api]->block);
    for (const auto& [id, value] : pass[api]->shader.constants)
      key += fmt::format(" {}={}", id, value);
  }
  return key;
}

std::vector<Disassembly> read_cases(const Selection& selection, const Device& device,
                                    CodeReader& reader, std::span<const Api> apis) {
  std::vector<Disassembly> all;
  std::set<std::string> seen;
  std::size_t number = 0;
  for (const Case& request : selection.cases(device)) {
    const std::string what = request.what() + " " + to_string(request.params);
    try {
      for (const Pass& pass : plan_case(request, device).passes) {
        if (!seen.insert(key_of(pass)).second) continue;
        ++number;
        for (const Api api : apis) {
          if (!pass[api]) continue;
          all.push_back(reader.read(api, *pass[api]));
          all.back().what = what;
          all.back().pass = number;
        }
      }
    } catch (const Unsupported& cause) {
      all.push_back({.what = what, .pass = ++number, .problem = cause.what()});
    }
  }
  return all;
}

std::unique_ptr<Backend> open_radv(Driver& driver) {
  const std::vector<Device> devices = driver.devices();
  for (std::size_t index = 0; index < devices.size(); ++index) {
    if (devices[index].name.starts_with("Null hardware")) return driver.open(index);
  }
  throw Unsupported(
      "no RADV here compiles without a GPU; install Mesa's Vulkan drivers (mesa-vulkan-drivers), "
      "and leave VK_DRIVER_FILES unset");
}

}  // namespace

std::vector<Disassembly> disassemble(const Languages& languages, const DeviceOptions& options,
                                     const Selection& selection) {
  std::optional<OpenDevice> opened;
  try {
    opened.emplace(languages, options);
  } catch (const EnvironmentError&) {
    if (!options.device.empty()) throw;
  }
  if (opened && opened->device().is_cpu()) opened.reset();
  CodeReader reader(languages, {opened ? opened->backend(Api::cuda) : nullptr,
                                opened ? opened->backend(Api::vulkan) : nullptr});
  reader.take_target_from_cuda();
  return read_cases(selection, opened ? opened->device() : absent_h100(), reader, kApis);
}

std::vector<Disassembly> disassemble_for_radv(const Languages& languages,
                                              const Selection& selection) {
  std::vector<Disassembly> all;
  for (const u32 lanes : {32, 64}) {
    const auto driver = languages.vulkan.drivers.front()({.subgroup_size = lanes});
    const auto backend = open_radv(*driver);
    Device device = backend->device();
    if (device.subgroup_size != lanes) continue;
    device.kind = DeviceKind::discrete;
    device.max_buffer_bytes = kSmallBuffers;
    device.memory_bytes = 16 * kSmallBuffers;
    CodeReader reader(languages, {nullptr, backend.get()});
    for (Disassembly& shader : read_cases(selection, device, reader, std::array{Api::vulkan})) {
      shader.side = fmt::format("{} lanes", lanes);
      all.push_back(std::move(shader));
    }
  }
  std::ranges::stable_sort(all, {}, &Disassembly::pass);
  return all;
}

void add_differences(const OpenDevice& opened, const Plan& plan,
                     const PerApi<std::vector<KernelStats>>& stats, Result& result) {
  constexpr double kWorthExplaining = 1.1;
  if (!result.ratio || std::max(result.ratio->value, 1 / result.ratio->value) <= kWorthExplaining)
    return;
  CodeReader reader(opened.languages(), {opened.backend(Api::cuda), opened.backend(Api::vulkan)});
  PerApi<std::vector<LaunchProfile>> launches;
  for (const Api api : kApis) {
    std::map<std::string, Disassembly> read;  // A pass may be repeated thousands of times.
    for (const Pass& pass : plan.passes) {
      if (!pass[api]) continue;
      const auto [code, is_new] = read.try_emplace(key_of(pass));
      if (is_new) code->second = reader.read(api, *pass[api]);
      LaunchProfile profile{pass[api]->grid, pass[api]->block, stats[api][launches[api].size()]};
      if (code->second.problem.empty()) {
        profile.mix.emplace(code->second.text);
      } else {
        add_once(result.notes,
                 remark("the widths of loads were not compared: " + code->second.problem));
      }
      launches[api].push_back(std::move(profile));
    }
  }
  result.differences = differences(launches, result.ratio->value > 1 ? Api::vulkan : Api::cuda);
}

}  // namespace lanewise
