#include "simulator/detectors/bounds.hpp"

#include <fmt/format.h>

#include "common/text.hpp"

namespace lanewise::sim {
namespace {

std::string_view verb_of(Op op) {
  return op == Op::load ? "reads" : op == Op::store ? "writes" : "updates";
}

struct Account {
  std::string touched;
  std::string why;  // that is outside
  std::string cure = "Check the index before the access.";
};

Account outside_everything(u64 address) {
  constexpr u64 kNearNull = u64{1} << 21;
  const std::string touched = fmt::format("the address {:#x}", address);
  const u64 distance = std::min(address, 0 - address);
  if (distance < kNearNull) return {touched, "which comes from a null pointer"};
  if (address >= kSharedWindow / 2) return {touched, "which lies in no buffer"};
  return {touched, "which lies in no buffer",
          "If it is the host's, copy that memory to the device, and pass the copy."};
}

// An index and its bound are given in one unit: the one that the source counts in.
Account past_the_end(const Actor& actor, const StrayEvent& event, const std::string& touched) {
  const Program& program = *actor.grid->program;
  const Access& access = access_of(actor);
  const Window& window = event.step.block.window(event.window);
  const bool is_named =
      access.element != 0 && access.region != kNone && access.first <= window.size;
  const u64 named = is_named ? (window.size - access.first) / access.element : 0;
  if (window.is_allocation()) {
    const Allocation* const reached = actor.grid->allocation_at(event.window);
    const Allocation& buffer = reached != nullptr ? *reached : (*actor.grid->memory)[window.number];
    if (buffer.is_freed)
      return {touched, fmt::format("but {} has been freed", buffer.name), "Free it later."};
    const u64 element = element_bytes(buffer, actor);
    if (is_named &&
        (access.element != element || access.first != 0 || window.size != buffer.size)) {
      return {touched,
              fmt::format("but {} has {}: it is bound to {} of {}{}", program.text(access.name),
                          plural(named, "element"), plural(window.size, "byte"),
                          buffer.type ? "the buffer " + buffer.name : buffer.name,
                          window.begin == 0 ? "" : fmt::format(", {} bytes in", window.begin))};
    }
    const std::string count = plural(buffer.size / element, "element");
    if (buffer.type) return {touched, fmt::format("but the buffer {} has {}", buffer.name, count)};
    return {touched,
            fmt::format("but {} has {} ({})", buffer.name, count, plural(buffer.size, "byte"))};
  }
  const Region& region = program.regions[event.window];
  const u64 size = bits_of(instruction_of(actor).type) / 8;
  Account account{touched,
                  fmt::format("but {} has {}", is_named ? program.text(access.name) : region.name,
                              is_named                 ? plural(named, "element")
                              : access.region == kNone ? plural(window.size / size, "element")
                                                       : plural(window.size, "byte"))};
  if (region.is_dynamic) {
    account.cure = fmt::format(
        "It is dynamic shared memory, and the launch's shared_bytes is {}; raise that, or check "
        "the index.",
        window.size);
  }
  return account;
}

Account account_of(const StrayEvent& event) {
  const Actor actor = event.step.actor(event.lane);
  const Access& access = access_of(actor);
  if (event.window == kNone) return outside_everything(event.offset);
  if (is_stray(access, event.offset)) {
    return {fmt::format("element {} of an array in {}", static_cast<i32>(event.offset),
                        actor.grid->program->text(access.name)),
            fmt::format("but that has {}", plural((event.offset - kStrayOffset) >> 32, "element"))};
  }
  const Window& window = event.step.block.window(event.window);
  const std::string variable = variable_at(actor, event.window, event.offset);
  if (event.is_misaligned) {
    return {fmt::format("{} at {}", plural(event.bytes, "byte"), variable),
            fmt::format("but that address is not a multiple of {}", access.alignment),
            "Align it, or use a narrower access."};
  }
  if (window.space == Space::constant && event.offset + event.bytes <= window.size &&
      event.offset < window.size)
    return {variable, "which is constant"};
  const bool starts_inside = event.offset < window.size && event.bytes > 1;
  return past_the_end(
      actor, event,
      starts_inside ? fmt::format("{} at {}", plural(event.bytes, "byte"), variable) : variable);
}

}  // namespace

void BoundsCheck::strayed(const StrayEvent& event) {
  const Actor actor = event.step.actor(event.lane);
  findings_.add(FindingKind::out_of_bounds, actor, actor, [&](Finding& finding) {
    const auto [touched, why, cure] = account_of(event);
    const std::string_view verb = verb_of(instruction_of(actor).op);
    finding.message = fmt::format("{}: {} of {} {} {}, {}. {}", line_of(actor), thread_of(actor),
                                  block_of(actor), verb, touched, why, cure);
    add_location(finding, actor, fmt::format("{} {}", verb, touched));
    if (event.window != kNone && !is_stray(access_of(actor), event.offset)) {
      name_buffer(finding, actor, event.step.block.window(event.window), event.offset);
    }
  });
}

}  // namespace lanewise::sim
