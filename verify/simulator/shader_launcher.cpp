#include "common/error.hpp"
#include "simulator/memory/views.hpp"
#include "verify/simulator/launcher.hpp"
#include "vulkan/frontend/arguments.hpp"
#include "vulkan/frontend/compiler.hpp"

namespace lanewise::sim {
namespace {

class ShaderLauncher final : public Launcher {
 public:
  explicit ShaderLauncher(Session& session) : session_(session) {}

  void prepare(const Launch& launch, const PlacedBuffers& placed, Stage& stage) override {
    const u32 width = launch.shader.subgroup_size.value_or(session_.options().variation.width);
    const Lowered& lowered = lower(launch, width);
    LaunchRequest& request = stage.request;
    request.kernel = lowered.kernel;
    request.lanes = lane_order(launch, width);
    stage.stats = {.name = launch.code.entry, .shared_bytes = lowered.interface.shared_bytes};

    const vulkan::BoundArguments bound = vulkan::bind_arguments(
        launch, lowered.interface,
        [&](const Pointer& pointer) { return stage.address_of(pointer, placed); });
    for (std::size_t i = 0; i < bound.bindings.size(); ++i) {
      const vulkan::Binding& binding = lowered.interface.bindings[i];
      request.arguments.push_back(binding.has_handles()
                                      ? handles_for(bound.bindings[i], binding, placed, stage)
                                      : bind(bound.bindings[i].front(), binding, placed, stage));
    }
    request.arguments.emplace_back(bound.push_constants);
  }

 private:
  using Descriptor = vulkan::BoundArguments::Descriptor;

  struct Lowered {
    vulkan::Interface interface;
    std::shared_ptr<const Kernel> kernel;
  };

  const Lowered& lower(const Launch& launch, u32 width) {
    if (!is_subgroup_width(width)) {
      throw Unsupported("the shader requires subgroups of {}, which no device has", width);
    }
    Lowered& lowered = lowered_[{launch.code.fingerprint() + to_string(launch.block), width,
                                 launch.shader.constants}];
    if (lowered.kernel) return lowered;
    const vulkan::Shader shader(vulkan::compile(launch.code), launch);
    lowered.interface = vulkan::reflect(shader, launch.shader);
    lowered.kernel = session_.load(shader, lowered.interface, launch.code, width);
    return lowered;
  }

  [[nodiscard]] LaneOrder lane_order(const Launch& launch, u32 width) const {
    const Variation& variation = session_.options().variation;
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

  Bytes handles_for(std::span<const Descriptor> given, const vulkan::Binding& binding,
                    const PlacedBuffers& placed, Stage& stage) {
    Bytes table;
    for (std::size_t i = 0; binding.is_used && i < given.size(); ++i) {
      if (binding.kind == vulkan::Binding::Kind::buffer) {
        const Range range = in_memory(bind(given[i], binding, placed, stage));
        append_handle(table, views_.add_buffer(fmt::format("{}[{}]", binding.name, i), range));
        continue;
      }
      const Buffer& buffer =
          vulkan::image_argument(binding, std::get<Pointer>(given[i]), placed.buffers);
      const ImageShape& shape = buffer.image.value();
      Resource resource{.sampler = SamplerState::of(shape.filter, shape.address, true)};
      if (binding.image) resource.image = vulkan::view_for(*binding.image, binding.name, buffer);
      const Range range{stage.address_of({buffer.name}, placed), buffer.bytes()};
      append_handle(table, views_.add(buffer.name, range, std::move(resource)));
    }
    return table;
  }

  Range in_memory(const LaunchArgument& argument) {
    const auto* bytes = std::get_if<Bytes>(&argument);
    if (bytes == nullptr) return std::get<Range>(argument);
    const Range range{session_.memory().allocate({"a block of constants", bytes->size()}),
                      bytes->size()};
    session_.memory().write(range.address, *bytes);
    return range;
  }

  static LaunchArgument bind(const Descriptor& given, const vulkan::Binding& binding,
                             const PlacedBuffers& placed, Stage& stage) {
    if (const auto* bytes = std::get_if<Bytes>(&given)) return *bytes;
    const auto& pointer = std::get<Pointer>(given);
    if (pointer.buffer.empty())
      return Bytes(binding.uniform ? binding.uniform->bytes : kGuardBytes);
    stage.reached.insert(index_of(placed.buffers, pointer.buffer));
    const Range whole = placed.range_of(pointer.buffer);
    const u64 offset = std::min<u64>(pointer.offset, whole.size);
    vulkan::require_room_for_block(binding, pointer, whole.size - offset);
    return Range{whole.address + offset, whole.size - offset};
  }

  Session& session_;
  Views views_{session_.memory()};
  std::map<std::tuple<std::string, u32, std::map<u32, long double>>, Lowered> lowered_;
};

}  // namespace

std::unique_ptr<Launcher> make_shader_launcher(Session& session) {
  return std::make_unique<ShaderLauncher>(session);
}

}  // namespace lanewise::sim
