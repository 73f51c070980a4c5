#include "common/error.hpp"
#include "cuda/frontend/arguments.hpp"
#include "cuda/frontend/inspect.hpp"
#include "simulator/ptx/lower.hpp"
#include "verify/simulator/launcher.hpp"

namespace lanewise::sim {
namespace {

constexpr u64 kMostSharedBytes = 227 << 10;  // an H100's, for a kernel that asks

class KernelLauncher final : public Launcher {
 public:
  explicit KernelLauncher(const SimulatorOptions& options) : options_(options) {}

  void prepare(const Launch& launch, Stage& stage) override {
    const std::string module = launch.code.fingerprint();
    const Lowered& lowered = lower(launch, module);
    stage.stats = lowered.compiled.stats;
    stage.stats.shared_bytes = stage.stats.shared_bytes.value_or(0) + launch.shared_bytes;
    if (*stage.stats.shared_bytes > kMostSharedBytes) {
      throw Unsupported("the kernel uses {} bytes of shared memory, over the limit of {}",
                        *stage.stats.shared_bytes, kMostSharedBytes);
    }

    Grid& grid = stage.grid;
    grid.program = lowered.program;
    grid.width = kWarpLanes;
    grid.threads = assign_lanes(launch.block, kWarpLanes, LaneOrder::by_rows, 0);
    const auto address_of = [&](const Pointer& pointer) { return stage.address_of(pointer); };
    for (const Bytes& argument : cuda::pack_arguments(launch, lowered.compiled.entry, address_of)) {
      grid.arguments.push_back(stage.hold(argument));
    }
    for (const std::string& symbol : lowered.variables)
      add_variable(variables_[{module, symbol}], grid);
    if (launch.constant_memory.empty()) return;
    for (const auto& [symbol, buffer] :
         cuda::constant_copies(launch, cuda::ptx_constants(lowered.compiled.ptx), grid.buffers)) {
      const auto used = variables_.find({module, symbol});
      if (used != variables_.end())
        stage.copies.emplace_back(&used->second.storage, grid.buffer_windows[buffer].storage);
    }
  }

  void reset() override {
    for (auto& [name, variable] : variables_) variable.storage.write(0, variable.first_contents);
  }

 private:
  struct Lowered {
    cuda::CompiledKernel compiled;
    std::shared_ptr<const Program> program;
    std::vector<std::string> variables;
  };

  // A __device__ or __constant__ one, which lasts from launch to launch of its kernel.
  struct Variable {
    Storage storage;
    Bytes first_contents;
  };

  const Lowered& lower(const Launch& launch, const std::string& module) {
    Lowered& lowered = lowered_[{module + to_string(launch.block), launch.shared_bytes}];
    if (lowered.program) return lowered;
    // The optimiser moves lines about, and turns short branches into selections that all lanes run.
    Code code = launch.code;
    if (options_.traced && code.compiler != Compiler::none) code.options.emplace_back("-G");
    lowered.compiled = cuda::compile_without_gpu(code);
    LoweredKernel made =
        lower_kernel(lowered.compiled.ptx, lowered.compiled.entry.symbol, launch, options_);
    // With no assembler, nothing else has held the PTX to its grammar.
    if (made.parameters != lowered.compiled.entry.parameters.size())
      throw InputError("the kernel's parameters in {} cannot be read", launch.code.source.name);
    lowered.program = std::make_shared<Program>(std::move(made.program));
    lowered.variables = std::move(made.variables);
    return lowered;
  }

  static void add_variable(Variable& variable, Grid& grid) {
    const auto argument = static_cast<u32>(grid.arguments.size());
    const Region& region = *std::ranges::find(grid.program->regions, argument, &Region::argument);
    if (variable.storage.size() != region.size) variable = {Storage(region.size), region.contents};
    grid.arguments.push_back({.storage = &variable.storage,
                              .size = region.size,
                              .number = region.space == Space::buffer
                                            ? static_cast<u32>(grid.buffers.size()) + argument
                                            : kNone});
  }

  const SimulatorOptions& options_;
  std::map<std::pair<std::string, u64>, Lowered> lowered_;
  std::map<std::pair<std::string, std::string>, Variable> variables_;  // by module and symbol
};

}  // namespace

std::unique_ptr<Launcher> make_kernel_launcher(const SimulatorOptions& options) {
  return std::make_unique<KernelLauncher>(options);
}

}  // namespace lanewise::sim
