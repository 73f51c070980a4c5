#include "simulator/detectors/bounds.hpp"

#include <fmt/format.h>

#include "common/text.hpp"

namespace lanewise::sim {
namespace {

std::string_view verb_of(Op op) {
  return op == Op::load ? "reads" : op == Op::store ? "writes" : "updates";
}

// What was touched, and why that is outside.
std::pair<std::string, std::string> account_of(const StrayEvent& event) {
  const Actor actor = event.step.actor(event.lane);
  const Program& program = *actor.grid->program;
  const Access& access = access_of(actor);
  if (event.window == kNone) {
    return {fmt::format("the address {:#x}", event.offset), event.offset < address_of_buffer(0) / 2
                                                                ? "which comes from a null pointer"
                                                                : "which lies in no buffer"};
  }
  if (is_stray(access, event.offset)) {
    return {fmt::format("element {} of an array in {}", static_cast<i32>(event.offset),
                        program.text(access.name)),
            fmt::format("but that has {}", plural((event.offset - kStrayOffset) >> 32, "element"))};
  }
  const Window& window = event.step.block.windows[event.window];
  const std::string variable = variable_at(actor, event.window, event.offset);
  if (event.is_misaligned) {
    return {fmt::format("{} at {}", plural(event.bytes, "byte"), variable),
            fmt::format("but that address is not a multiple of {}", access.alignment)};
  }
  if (window.space == Space::constant && event.offset < window.size)
    return {variable, "which is constant"};
  if (window.buffer != kNone) {
    const Buffer& buffer = actor.grid->buffers[window.buffer];
    return {variable,
            fmt::format(
                "but the buffer {} has {}{}", buffer.name, plural(buffer.count, "element"),
                window.begin == 0 ? "" : fmt::format(", and is bound {} bytes in", window.begin))};
  }
  if (access.element != 0 && access.region != kNone && access.first <= window.size) {
    return {variable,
            fmt::format("but {} has {}", program.text(access.name),
                        plural((window.size - access.first) / access.element, "element"))};
  }
  return {variable, fmt::format("but {} has {}", program.regions[event.window].name,
                                plural(window.size, "byte"))};
}

}  // namespace

void BoundsCheck::strayed(const StrayEvent& event) {
  const Actor actor = event.step.actor(event.lane);
  findings_.add(FindingKind::out_of_bounds, actor, actor, [&](Finding& finding) {
    const auto [touched, why] = account_of(event);
    const std::string_view verb = verb_of(instruction_of(actor).op);
    finding.message =
        fmt::format("{}: {} of {} {} {}, {}. Check the index before the access.", line_of(actor),
                    thread_of(actor), block_of(actor), verb, touched, why);
    add_location(finding, actor, fmt::format("{} {}", verb, touched));
    if (event.window != kNone && !is_stray(access_of(actor), event.offset)) {
      name_buffer(finding, *actor.grid, event.step.block.windows[event.window], event.offset);
    }
  });
}

}  // namespace lanewise::sim
