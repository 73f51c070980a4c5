#include "common/error.hpp"
#include "simulator/spirv/lower.hpp"
#include "verify/simulator/launcher.hpp"
#include "vulkan/frontend/arguments.hpp"
#include "vulkan/frontend/compiler.hpp"

namespace lanewise::sim {
namespace {

class ShaderLauncher final : public Launcher {
 public:
  explicit ShaderLauncher(const SimulatorOptions& options) : options_(options) {}

  void prepare(const Launch& launch, Stage& stage) override {
    Grid& grid = stage.grid;
    grid.width = launch.shader.subgroup_size.value_or(options_.variation.width);
    const Lowered& lowered = lower(launch, grid.width);
    grid.program = lowered.program;
    grid.threads = assign_lanes(launch.block, grid.width, lane_order(launch, grid.width),
                                options_.variation.seed);
    stage.stats = {.name = launch.code.entry, .shared_bytes = lowered.interface.shared_bytes};

    const vulkan::BoundArguments bound =
        vulkan::bind_arguments(launch, lowered.interface,
                               [&](const Pointer& pointer) { return stage.address_of(pointer); });
    for (std::size_t i = 0; i < bound.bindings.size(); ++i) {
      const auto* pointer = std::get_if<Pointer>(&bound.bindings[i]);
      grid.arguments.push_back(pointer == nullptr
                                   ? stage.hold(std::get<Bytes>(bound.bindings[i]))
                                   : bind(*pointer, lowered.interface.bindings[i], stage));
    }
    grid.arguments.push_back(stage.hold(bound.push_constants));
  }

 private:
  struct Lowered {
    vulkan::Interface interface;
    std::shared_ptr<const Program> program;
  };

  const Lowered& lower(const Launch& launch, u32 width) {
    if (!is_subgroup_width(width)) {
      throw Unsupported("the shader requires subgroups of {}, which no device has", width);
    }
    Lowered& lowered = lowered_[{launch.code.fingerprint() + to_string(launch.block), width,
                                 launch.shader.constants}];
    if (lowered.program) return lowered;
    const vulkan::Shader shader(vulkan::compile(launch.code), launch);
    lowered.interface = vulkan::reflect(shader, launch.shader);
    for (const vulkan::Need& need : lowered.interface.needs) {
      if (!need.is_known)
        throw Unsupported("the shader needs {}, which the simulator does not know", need.name);
    }
    lowered.program = std::make_shared<Program>(
        lower_shader(shader, lowered.interface, launch.code, options_, width));
    return lowered;
  }

  [[nodiscard]] LaneOrder lane_order(const Launch& launch, u32 width) const {
    const Variation& variation = options_.variation;
    const bool can_fill = launch.block.x % width == 0;
    if (launch.shader.full_subgroups == true && !can_fill) {
      throw Unsupported("full subgroups need a block whose x is a multiple of {}, not {}", width,
                        launch.block.x);
    }
    const bool stays_full =
        launch.shader.full_subgroups.value_or(variation.fills_by_default || !can_fill);
    return variation.lanes == LaneOrder::half_filled && stays_full ? LaneOrder::by_rows
                                                                   : variation.lanes;
  }

  static Window bind(const Pointer& pointer, const vulkan::Binding& binding, Stage& stage) {
    if (pointer.buffer.empty())
      return stage.hold(Bytes(binding.uniform ? binding.uniform->bytes : kGuardBytes));
    Window window = stage.grid.buffer_windows[index_of(stage.grid.buffers, pointer.buffer)];
    window.begin = std::min<u64>(pointer.offset, window.size);
    window.size -= window.begin;
    vulkan::require_room_for_block(binding, pointer, window.size);
    return window;
  }

  const SimulatorOptions& options_;
  std::map<std::tuple<std::string, u32, std::map<u32, long double>>, Lowered> lowered_;
};

}  // namespace

std::unique_ptr<Launcher> make_shader_launcher(const SimulatorOptions& options) {
  return std::make_unique<ShaderLauncher>(options);
}

}  // namespace lanewise::sim
