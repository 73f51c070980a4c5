#include "verify/pair/plan_passes.hpp"

#include <array>
#include <limits>

#include "common/error.hpp"
#include "verify/pair/sources.hpp"

namespace lanewise {
namespace {

constexpr i64 kMaxLaunches = 4096;
constexpr i64 kMaxExtent = std::numeric_limits<u32>::max();

// One repeat of one pass.
struct Repeat {
  Settings scope;
  std::span<const Buffer> buffers;
  std::map<std::string, std::string> swaps;

  [[nodiscard]] std::string expand(const Template& text) const {
    std::string expanded;
    for (const auto& part : text.parts) {
      const auto* number = std::get_if<Expression>(&part);
      expanded +=
          number != nullptr ? literal(number->evaluate(scope)) : std::get<std::string>(part);
    }
    return expanded;
  }

  [[nodiscard]] Dim3 extents(const std::vector<Expression>& numbers, i64 least) const {
    std::array<u64, 3> size{1, 1, 1};
    for (std::size_t axis = 0; axis < numbers.size(); ++axis) {
      size.at(axis) = numbers[axis].integer(scope, least, kMaxExtent);
    }
    return {size[0], size[1], size[2]};
  }

  [[nodiscard]] Pointer pointer(const ArgumentSpec& spec) const {
    Pointer made = spec.pointer;
    if (swaps.contains(made.buffer)) made.buffer = swaps.at(made.buffer);
    if (spec.number) {
      const Buffer& buffer = buffers[index_of(buffers, made.buffer)];
      made.offset =
          spec.number->integer(scope, 0, static_cast<i64>(buffer.count)) * buffer.type.size;
    }
    return made;
  }

  [[nodiscard]] std::vector<Argument> arguments(const std::vector<ArgumentSpec>& specs) const {
    std::vector<Argument> all;
    for (const ArgumentSpec& spec : specs) {
      switch (spec.kind) {
        case ArgumentSpec::Kind::pointer: all.emplace_back(pointer(spec)); break;
        case ArgumentSpec::Kind::scalar: all.emplace_back(spec.number->as(spec.type, scope)); break;
        case ArgumentSpec::Kind::list: all.emplace_back(Aggregate{arguments(spec.members)}); break;
      }
    }
    return all;
  }

  [[nodiscard]] ShaderSettings shader_settings(const LaunchSpec& spec) const {
    const auto untyped = [&](const Expression& number) {
      return magnitude_of(number.evaluate(scope));
    };
    ShaderSettings settings{.full_subgroups = spec.full_subgroups};
    for (const auto& [id, number] : spec.constants) settings.constants[id] = untyped(number);
    for (const auto& [name, number] : spec.push) settings.push[name] = untyped(number);
    if (spec.push_default) settings.push_default = untyped(*spec.push_default);
    if (spec.subgroup_size) settings.subgroup_size = spec.subgroup_size->integer(scope, 1, 128);
    return settings;
  }

  [[nodiscard]] Launch launch(const LaunchSpec& spec, Code code, std::size_t pass) const {
    if (!spec.kernel.parts.empty()) code.entry = expand(spec.kernel);
    for (const auto& [name, text] : spec.defines) code.defines[name] = expand(text);
    code.entry_point = spec.entry_point;
    code.vulkan_minor = spec.vulkan_minor;
    Launch made{.code = std::move(code),
                .grid = extents(spec.grid, 0),
                .block = extents(spec.block, 1),
                .args = arguments(spec.args),
                .shader = shader_settings(spec),
                .pass = pass};
    if (spec.shared_bytes) made.shared_bytes = spec.shared_bytes->integer(scope, 0, kMaxExtent);
    for (const auto& [symbol, buffer] : spec.symbols) {
      made.constant_memory[symbol] = swaps.contains(buffer) ? swaps.at(buffer) : buffer;
    }
    return made;
  }
};

}  // namespace

std::vector<Pass> plan_passes(const Manifest& manifest, const Settings& scope,
                              std::span<const Buffer> buffers) {
  std::vector<Pass> passes;
  for (std::size_t p = 0; p < manifest.passes.size(); ++p) {
    const PassSpec& spec = manifest.passes[p];
    const std::size_t first = passes.size();
    const i64 room = kMaxLaunches - static_cast<i64>(first);
    passes.resize(first + (spec.repeats ? spec.repeats->integer(scope, 0, room) : 1));
    for (const Api api : kApis) {
      const auto& side = spec.sides[api];
      if (!side) continue;
      const Code code = load_code(*side);
      for (std::size_t i = 0; first + i < passes.size(); ++i) {
        Repeat repeat{scope, buffers};
        repeat.scope.push_back({spec.index, static_cast<i64>(i)});
        if (i % 2 == 1) repeat.swaps = spec.swaps;
        passes[first + i][api] = repeat.launch(*side, code, p + 1);
      }
    }
  }
  return passes;
}

}  // namespace lanewise
