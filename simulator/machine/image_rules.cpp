// An image instruction's operands, and what its image must be.

#include <fmt/format.h>

#include "simulator/machine/images.hpp"

namespace lanewise::sim {
namespace {

// The bits that a witness has for x, y, z, the layer and the level. Each is clamped to them.
constexpr std::array<u32, 5> kWitnessBits{17, 16, 12, 12, 6};

std::string kind_of_image(u32 dimensions, bool is_layered, bool is_buffer) {
  return is_buffer ? "a texel buffer"
                   : fmt::format("a {}D {}", dimensions, is_layered ? "array" : "image");
}

Rule misdeclared(const Allocation& view, std::string_view declared, std::string_view real) {
  return {FindingKind::undefined,
          fmt::format("takes {} for {}, and it is {}", view.name, declared, real),
          "Make the declaration and the view agree."};
}

std::optional<Rule> misuse_in_shader(const ImageUse& use, const Allocation& view) {
  const ImageView& image = *view.resource->image;
  if (use.dimensions != image.dimensions || use.is_layered != image.is_layered ||
      use.is_buffer != image.is_buffer) {
    return misdeclared(view, kind_of_image(use.dimensions, use.is_layered, use.is_buffer),
                       kind_of_image(image.dimensions, image.is_layered, image.is_buffer));
  }
  if (use.kind == ImageUse::Kind::size) return std::nullopt;
  if (use.has_integers != image.format->is_integer())
    return misdeclared(view, use.has_integers ? "integers" : "floats", image.format->name);
  return std::nullopt;
}

std::optional<Rule> lack_in(const Allocation* view, bool is_cuda) {
  if (view == nullptr) {
    return Rule{FindingKind::invalid_call,
                is_cuda ? "uses a texture or surface object that was destroyed, or never created"
                        : "uses an image or a sampler that was never bound"};
  }
  if (view->resource->lack.empty()) return std::nullopt;
  return Rule{FindingKind::invalid_call,
              fmt::format("uses {}, and {}", view->name, view->resource->lack)};
}

}  // namespace

u64 witness_of(const TexelPlace& outside) {
  const std::array parts{outside.at[0], outside.at[1], outside.at[2], outside.layer, outside.level};
  u64 witness = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const i64 half = i64{1} << (kWitnessBits.at(i) - 1);
    witness = witness << kWitnessBits.at(i) |
              static_cast<u64>(std::clamp(parts.at(i), -half, half - 1) + half);
  }
  return witness | kOutsideImage;
}

TexelPlace place_in(u64 witness) {
  std::array<i64, 5> parts{};
  for (std::size_t i = parts.size(); i-- > 0; witness >>= kWitnessBits.at(i)) {
    parts.at(i) = static_cast<i64>(witness & low_mask(kWitnessBits.at(i))) -
                  (i64{1} << (kWitnessBits.at(i) - 1));
  }
  return {{parts[0], parts[1], parts[2]}, parts[3], parts[4]};
}

TexelPlace ImageStep::place(u32 lane) const {
  const auto number = [&](std::size_t index) {
    return i64{static_cast<i32>(operand(index, lane))};
  };
  TexelPlace made{.layer = number(ImageUse::kLayer), .level = number(ImageUse::kLevel)};
  for (std::size_t axis = 0; axis < use.dimensions; ++axis)
    made.at[axis] = number(ImageUse::kCoordinates + axis) + number(ImageUse::kOffsets + axis);
  return made;
}

SamplePoint ImageStep::point(u32 lane) const {
  const auto floats = [&](std::size_t first) {
    return std::array{std::bit_cast<float>(operand(first, lane)),
                      std::bit_cast<float>(operand(first + 1, lane)),
                      std::bit_cast<float>(operand(first + 2, lane))};
  };
  SamplePoint made{floats(ImageUse::kCoordinates), use.dimensions,
                   static_cast<i32>(operand(ImageUse::kLayer, lane)),
                   std::bit_cast<float>(operand(ImageUse::kLevel, lane))};
  for (std::size_t axis = 0; axis < use.dimensions; ++axis)
    made.offset[axis] = static_cast<i32>(operand(ImageUse::kOffsets + axis, lane));
  if (step.instruction().in.size() > ImageUse::kValues)
    made.lod = lod_of_gradients(image, floats(ImageUse::kValues), floats(ImageUse::kValues + 3));
  return made;
}

std::string outside_of(const Allocation& view, std::string_view verb, const TexelPlace& place) {
  const ImageView& image = *view.resource->image;
  return fmt::format("{} {}{}, but {} has {}", verb, view.name, image.name_of(place), view.name,
                     image.extent_at(place.level));
}

std::optional<Rule> wrong_format_in(const ImageUse& use, const Allocation& view) {
  const TexelFormat* const real = view.resource->image->format;
  if (use.kind == ImageUse::Kind::size || use.format == nullptr || use.format == real)
    return std::nullopt;
  return misdeclared(view, use.format->name, real->name);
}

std::optional<Rule> misuse_of(const ImageUse& use, bool is_cuda, const Allocation* view,
                              const Allocation* sampler) {
  if (auto lack = lack_in(view, is_cuda)) return lack;
  if (!view->resource->image)
    return Rule{FindingKind::invalid_call, fmt::format("takes {} for an image", view->name)};
  if (view->window.storage == nullptr) {
    return Rule{FindingKind::out_of_bounds,
                fmt::format("uses {}, whose memory has been freed", view->name), "Free it later."};
  }
  if (use.needs_sampler()) {
    if (auto lack = lack_in(sampler, is_cuda)) return lack;
    const std::optional<SamplerState>& state = sampler->resource->sampler;
    if (!state)
      return Rule{FindingKind::invalid_call, fmt::format("samples {} with no sampler", view->name)};
    if (use.kind == ImageUse::Kind::sample && view->resource->image->format->is_integer() &&
        (state->magnify == Filter::linear || state->minify == Filter::linear)) {
      return Rule{FindingKind::undefined,
                  fmt::format("filters the integers of {} linearly", view->name),
                  "Use the nearest filter, or a format of floats."};
    }
  }
  return is_cuda ? std::nullopt : misuse_in_shader(use, *view);
}

}  // namespace lanewise::sim
