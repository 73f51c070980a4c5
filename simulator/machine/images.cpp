// Instructions on images. Each texel that one touches is an access, like any other to its bytes.

#include "simulator/machine/images.hpp"

#include <fmt/format.h>

#include <cstring>

#include "simulator/machine/machine.hpp"

namespace lanewise::sim {
namespace {

using ImageKind = ImageUse::Kind;

Leeway leeway_of(const Instruction& instruction) {
  if (instruction.accuracy == Accuracy::rounded) return {};
  return {instruction.errs_other_way ? 1 : -1, instruction.accuracy == Accuracy::never_exact};
}

// How far into a texel the element lies that holds a channel.
u32 start_of_channel(const TexelFormat& format, u32 channel, u32 element_bytes) {
  return format.channels[channel].shift / 8 / element_bytes * element_bytes;
}

Taps taps_of(const ImageStep& on, u32 lane) {
  if (on.use.kind == ImageKind::sample)
    return taps_of_sample(on.image, *on.sampler, on.point(lane), on.leeway);
  if (on.use.kind == ImageKind::gather)
    return taps_of_gather(on.image, *on.sampler, on.point(lane), on.leeway);
  Taps taps;
  if (const auto offset = on.image.offset_of(on.place(lane))) taps.add(*offset, 1);
  return taps;
}

Texel result_of(const ImageStep& on, const Taps& taps, std::span<const Texel> texels,
                bool is_cuda) {
  const TexelFormat& format = *on.image.format;
  const auto as_seen = [&](Texel texel) {
    if (is_cuda && format.channel_count() < 4) texel[3] = 0;  // where a shader sees an alpha of 1
    return on.image.swizzled(texel);
  };
  if (taps.count == 0) return as_seen(with_missing_channels(format, {}));
  if (on.use.kind != ImageKind::gather) return as_seen(blended(format, taps, texels, on.leeway));
  Texel gathered{};
  for (u32 tap = 0; tap < gathered.size(); ++tap)
    gathered[tap] = as_seen(texels[tap])[on.use.component];
  return gathered;
}

// A surface counts x in bytes, and may clamp.
std::optional<u64> offset_in_surface(const ImageStep& on, TexelPlace place) {
  const ImageView::Level& level = on.image.levels[0];
  const i64 last = i64{level.size[0]} * on.image.format->bytes - on.use.bytes;
  if (on.use.outside == ImageUse::Outside::clamps) {
    place = {{std::max<i64>(std::min(place.at[0], last), 0),
              std::clamp<i64>(place.at[1], 0, level.size[1] - 1),
              std::clamp<i64>(place.at[2], 0, level.size[2] - 1)},
             std::clamp<i64>(place.layer, 0, on.image.layers - 1)};
  }
  const i64 x = std::exchange(place.at[0], 0);
  const auto row = on.image.offset_of(place);
  return row && x >= 0 && x <= last ? std::optional(*row + x) : std::nullopt;
}

}  // namespace

// What the lanes of one instruction have read so far.
struct Machine::Readings {
  explicit Readings(u32 lanes) : taps(lanes), texels(lanes) {}

  std::vector<Taps> taps;
  std::vector<std::array<Texel, Taps::kMost>> texels;
  // Few are undefined, so these are kept apart: by lane, tap and channel.
  std::map<std::array<u32, 3>, Origin> undefined;
};

void Machine::use_image(RegisterFile& registers, const Step& step) {
  const Instruction& instruction = step.instruction();
  const ImageUse& use = program_.access_of(instruction).image;
  usage_.work += 96 * u64{lane_count_};
  // A lane whose place is undefined has been reported, and touches nothing.
  Lanes rest = step.lanes;
  const std::size_t places =
      instruction.op == Op::store ? ImageUse::kValues : instruction.in.size();
  for (const Register operand : std::span(instruction.in).first(places)) {
    if (!(registers.tainted(operand) & step.lanes)) continue;
    check_defined(step, operand, Use::address);
    rest -= registers.tainted(operand);
  }
  Lanes idle = step.lanes - rest;
  while (rest) {
    const u64 handle = registers.get(instruction.in[0], rest.first());
    const Step alike = step.with(
        rest.where([&](u32 lane) { return registers.get(instruction.in[0], lane) == handle; }));
    rest -= alike.lanes;
    const Allocation* const view = view_at(*grid_.memory, static_cast<u32>(handle));
    const Allocation* const sampler = view_at(*grid_.memory, static_cast<u32>(handle >> 32));
    if (const auto rule = misuse_of(use, program_.is_cuda(), view, sampler)) {
      tell(&Observer::misused, alike, *rule);
      idle |= alike.lanes;
      continue;
    }
    if (const auto rule = wrong_format_in(use, *view)) tell(&Observer::misused, alike, *rule);
    const ImageStep on{alike,
                       use,
                       step.block.regions + static_cast<u32>(handle) - 1,
                       *view,
                       *view->resource->image,
                       use.needs_sampler() ? &*sampler->resource->sampler : nullptr,
                       leeway_of(instruction)};
    instruction.op == Op::load    ? read_image(registers, on)
    : instruction.op == Op::store ? write_image(registers, on)
                                  : query_image(registers, on);
  }
  for (const Register out : instruction.out) registers.fill(out, idle, 0);
}

// Calls `touch(event, target)` for the lanes that lie close together, and tells the observers.
template <class Touch>
void Machine::touch_texels(const ImageStep& on, Lanes lanes, const PerLane<u64>& offsets,
                           const Touch& touch) {
  AccessStep how = executable_.access_steps[on.step.pc];
  how.bytes = on.image.format->bytes;
  how.size = static_cast<u32>(on.image.format->element().size);
  while (lanes) {
    Places places;
    const Step near = take_stretch(on.step, lanes, offsets, how.bytes, places);
    AccessEvent event{near, how, on.window, on.allocation.window, places};
    const Target target{*event.memory.storage, event.memory.begin + places.lowest, places};
    prepare_pages(event, target);
    touch(event, target);
    note_progress(event);
    for (Observer* observer : access_observers_) observer->accessed(event);
  }
}

void Machine::read_tap(const ImageStep& on, u32 tap, Readings& read) {
  const TexelFormat& format = *on.image.format;
  PerLane<u64> offsets{};
  const Lanes inside = on.step.lanes.where([&](u32 lane) {
    if (tap >= read.taps[lane].count) return false;
    const u64 offset = read.taps[lane].offsets[tap];
    if (offset == Taps::kBorder) {
      read.texels[lane][tap] = with_missing_channels(format, on.sampler->border);
      return false;
    }
    offsets[lane] = offset;
    return true;
  });
  touch_texels(on, inside, offsets, [&](const AccessEvent& event, const Target& target) {
    const bool is_defined = is_surely_defined(event, target);
    event.step.lanes.for_each([&](u32 lane) {
      read.texels[lane][tap] =
          decode_texel(format, target.storage.data() + target.of(lane), on.leeway);
      if (is_defined ||
          first_nonzero(target.storage.undefined() + target.of(lane), format.bytes) == format.bytes)
        return;
      for (u32 c = 0; c < format.channel_count(); ++c) {
        Taint taint = taint_at(event, target, lane, start_of_channel(format, c, event.how.size));
        if (on.allocation.resource->was_discarded && taint.origin.first_use == kNone)
          taint.origin.first_use = on.step.pc;
        if (taint.bits != 0) read.undefined[{lane, tap, c}] = taint.origin;
      }
    });
  });
}

// Returns whether a value that the lane would have read there is undefined.
bool Machine::step_outside(const ImageStep& on, u32 lane, std::string_view verb) const {
  if (program_.is_cuda()) return false;
  if (!on.use.is_buffer) return !on.allocation.resource->is_robust;
  if (!conditions_.robust_buffers) {
    tell(&Observer::misused, on.step.with(Lanes::only(lane)),
         Rule{FindingKind::out_of_bounds, outside_of(on.allocation, verb, on.place(lane)),
              "Check the index before the access."});
  }
  return false;
}

void Machine::read_image(RegisterFile& registers, const ImageStep& on) {
  const Registers& out = on.step.instruction().out;
  const bool gathers = on.use.kind == ImageKind::gather;
  Readings read(on.step.lanes.end());
  u32 most_taps = 0;
  std::vector<std::pair<u32, Origin>> outside;
  on.step.lanes.for_each([&](u32 lane) {
    read.taps[lane] = taps_of(on, lane);
    most_taps = std::max(most_taps, read.taps[lane].count);
    if (read.taps[lane].count == 0 && step_outside(on, lane, "reads")) {
      outside.emplace_back(
          lane, Origin{on.step.actor(lane), witness_of(on.place(lane)), on.window, on.step.pc});
    }
  });
  usage_.work += 64 * u64{most_taps} * lane_count_;
  for (u32 tap = 0; tap < most_taps; ++tap) read_tap(on, tap, read);

  on.step.lanes.for_each([&](u32 lane) {
    const Texel result = result_of(on, read.taps[lane], read.texels[lane], program_.is_cuda());
    for (std::size_t i = 0; i < out.size(); ++i) registers.set(out[i], lane, result[i]);
  });
  for (u32 i = 0; i < out.size(); ++i) {
    registers.define(out[i], on.step.lanes);
    for (const auto& [lane, origin] : outside) registers.set_taint(out[i], lane, {~u32{0}, origin});
    for (const auto& [where, origin] : read.undefined) {
      const auto [lane, tap, channel] = where;
      if (on.image.swizzle[gathers ? on.use.component : i] == channel && (!gathers || tap == i))
        registers.set_taint(out[i], lane, {~u32{0}, origin});
    }
  }
}

// Vulkan drops a write outside an image.
void Machine::write_image(const RegisterFile& registers, const ImageStep& on) {
  const TexelFormat& format = *on.image.format;
  const auto values = std::span(on.step.instruction().in).subspan(ImageUse::kValues);
  PerLane<u64> offsets{};
  const Lanes inside = on.step.lanes.where([&](u32 lane) {
    const auto offset = on.image.offset_of(on.place(lane));
    if (!offset) step_outside(on, lane, "writes");
    offsets[lane] = offset.value_or(0);
    return offset.has_value();
  });
  touch_texels(on, inside, offsets, [&](AccessEvent& event, const Target& target) {
    event.wrote = event.step.lanes;
    event.changed = event.wrote.where([&](u32 lane) {
      Texel texel{};
      for (std::size_t c = 0; c < texel.size(); ++c) texel[c] = registers.row(values[c])[lane];
      std::array<std::byte, sizeof texel> made{};
      encode_texel(format, texel, made.data(), on.leeway);
      std::byte* const bytes = target.storage.data() + target.of(lane);
      std::byte* const undefined = target.storage.undefined() + target.of(lane);
      const bool was_defined = first_nonzero(undefined, format.bytes) == format.bytes;
      const bool differs = std::memcmp(bytes, made.data(), format.bytes) != 0;
      std::memcpy(bytes, made.data(), format.bytes);
      if (!was_defined) std::memset(undefined, 0, format.bytes);
      return differs || !was_defined;
    });
    for (u32 c = 0; c < format.channel_count(); ++c) {
      (registers.tainted(values[c]) & event.wrote).for_each([&](u32 lane) {
        const Origin origin = registers.taint(values[c], lane).origin;
        if (origin.is_unknown()) event.changed -= Lanes::only(lane);
        leave_taint(event, target, lane, start_of_channel(format, c, event.how.size),
                    {low_mask(8 * u64{event.how.size}), origin});
      });
    }
  });
}

// Nothing, for a place outside, which has been reported if that is a fault.
std::optional<u64> Machine::offset_of_texel(const ImageStep& on, u32 lane) const {
  const TexelPlace place = on.place(lane);
  if (!program_.is_cuda()) {
    const auto offset = on.image.offset_of(place);
    if (!offset) step_outside(on, lane, "updates");
    return offset;
  }
  const auto report = [&](const std::string& deed, const char* cure) {
    tell(&Observer::misused, on.step.with(Lanes::only(lane)),
         Rule{FindingKind::out_of_bounds, deed, cure});
  };
  if (place.at[0] % on.use.bytes != 0) {
    report(fmt::format("uses {} bytes of {} at an x of {}", on.use.bytes, on.allocation.name,
                       place.at[0]),
           "A surface counts x in bytes, so multiply it by the size of an element.");
    return std::nullopt;
  }
  const auto offset = offset_in_surface(on, place);
  if (!offset && on.use.outside == ImageUse::Outside::traps) {
    TexelPlace in_texels = place;
    const i64 size = on.image.format->bytes;
    in_texels.at[0] = (place.at[0] - (place.at[0] < 0 ? size - 1 : 0)) / size;
    report(outside_of(on.allocation, "uses", in_texels), "Check the coordinates first.");
  }
  return offset;
}

void Machine::query_image(RegisterFile& registers, const ImageStep& on) const {
  const Registers& out = on.step.instruction().out;
  on.step.lanes.for_each([&](u32 lane) {
    std::array<u64, 5> answers{};
    if (on.use.kind == ImageKind::address) {
      const auto offset = offset_of_texel(on, lane);
      answers = {on.allocation.address + offset.value_or(on.allocation.size),
                 !offset && !on.allocation.resource->is_robust};
    } else {
      const u32 level = on.operand(ImageUse::kLevel, lane);
      const auto last = static_cast<u32>(on.image.levels.size() - 1);
      const auto& size = on.image.levels[std::min(level, last)].size;
      answers = {size[0], size[1], size[2], on.image.layers, last + 1};
    }
    for (std::size_t i = 0; i < out.size(); ++i) registers.set(out[i], lane, answers.at(i));
  });
  for (const Register each : out) registers.define(each, on.step.lanes);
}

}  // namespace lanewise::sim
