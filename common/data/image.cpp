#include "common/data/image.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace lanewise {
namespace {

using enum TexelFormat::Numbers;

constexpr TexelFormat alike(std::string_view name, TexelFormat::Numbers numbers, u32 count,
                            u32 bits, u32 vulkan, u32 spirv = 0) {
  TexelFormat format{name, numbers, count * bits / 8, {}, vulkan, spirv};
  for (u32 c = 0; c < count; ++c)
    format.channels.at(c) = {static_cast<u8>(c * bits), static_cast<u8>(bits)};
  return format;
}

constexpr std::array<TexelFormat::Channel, 4> kBlueFirst{{{16, 8}, {8, 8}, {0, 8}, {24, 8}}};
constexpr std::array<TexelFormat::Channel, 4> kTenBits{{{0, 10}, {10, 10}, {20, 10}, {30, 2}}};
constexpr std::array<TexelFormat::Channel, 4> kHalves{{{0, 32}, {32, 32}}};

constexpr std::array kTexelFormats{
    alike("r8", unorm, 1, 8, 9, 15),
    alike("r8_snorm", snorm, 1, 8, 10, 20),
    alike("r8ui", uint, 1, 8, 13, 39),
    alike("r8i", sint, 1, 8, 14, 29),
    alike("r8_srgb", srgb, 1, 8, 15),
    alike("rg8", unorm, 2, 8, 16, 13),
    alike("rg8_snorm", snorm, 2, 8, 17, 18),
    alike("rg8ui", uint, 2, 8, 20, 37),
    alike("rg8i", sint, 2, 8, 21, 27),
    alike("rgba8", unorm, 4, 8, 37, 4),
    alike("rgba8_snorm", snorm, 4, 8, 38, 5),
    alike("rgba8ui", uint, 4, 8, 41, 32),
    alike("rgba8i", sint, 4, 8, 42, 23),
    alike("rgba8_srgb", srgb, 4, 8, 43),
    alike("r16", unorm, 1, 16, 70, 14),
    alike("r16_snorm", snorm, 1, 16, 71, 19),
    alike("r16ui", uint, 1, 16, 74, 38),
    alike("r16i", sint, 1, 16, 75, 28),
    alike("r16f", sfloat, 1, 16, 76, 9),
    alike("rg16", unorm, 2, 16, 77, 12),
    alike("rg16_snorm", snorm, 2, 16, 78, 17),
    alike("rg16ui", uint, 2, 16, 81, 36),
    alike("rg16i", sint, 2, 16, 82, 26),
    alike("rg16f", sfloat, 2, 16, 83, 7),
    alike("rgba16", unorm, 4, 16, 91, 10),
    alike("rgba16_snorm", snorm, 4, 16, 92, 16),
    alike("rgba16ui", uint, 4, 16, 95, 31),
    alike("rgba16i", sint, 4, 16, 96, 22),
    alike("rgba16f", sfloat, 4, 16, 97, 2),
    alike("r32ui", uint, 1, 32, 98, 33),
    alike("r32i", sint, 1, 32, 99, 24),
    alike("r32f", sfloat, 1, 32, 100, 3),
    alike("rg32ui", uint, 2, 32, 101, 35),
    alike("rg32i", sint, 2, 32, 102, 25),
    alike("rg32f", sfloat, 2, 32, 103, 6),
    alike("rgb32ui", uint, 3, 32, 104),
    alike("rgb32i", sint, 3, 32, 105),
    alike("rgb32f", sfloat, 3, 32, 106),
    alike("rgba32ui", uint, 4, 32, 107, 30),
    alike("rgba32i", sint, 4, 32, 108, 21),
    alike("rgba32f", sfloat, 4, 32, 109, 1),
    TexelFormat{"r64ui", uint, 8, kHalves, 110, 40, true},
    TexelFormat{"r64i", sint, 8, kHalves, 111, 41, true},
    TexelFormat{"bgra8", unorm, 4, kBlueFirst, 44},
    TexelFormat{"bgra8_srgb", srgb, 4, kBlueFirst, 50},
    TexelFormat{"rgb565", unorm, 2, {{{11, 5}, {5, 6}, {0, 5}}}, 4},
    TexelFormat{"rgb10_a2", unorm, 4, kTenBits, 64, 11},
    TexelFormat{"rgb10_a2ui", uint, 4, kTenBits, 68, 34},
    TexelFormat{"bgr10_a2", unorm, 4, {{{20, 10}, {10, 10}, {0, 10}, {30, 2}}}, 58},
    TexelFormat{"r11f_g11f_b10f", ufloat, 4, {{{0, 11}, {11, 11}, {22, 10}}}, 122, 8},
    TexelFormat{"rgb9_e5", shared_exponent, 4, {{{0, 9}, {9, 9}, {18, 9}}}, 123},
};

const TexelFormat* format_where(const auto& holds) {
  const auto found = std::ranges::find_if(kTexelFormats, holds);
  return found == kTexelFormats.end() ? nullptr : &*found;
}

}  // namespace

std::span<const TexelFormat> TexelFormat::all() { return kTexelFormats; }

const TexelFormat* TexelFormat::named(std::string_view name) {
  return format_where([&](const TexelFormat& each) { return each.name == name; });
}

const TexelFormat* TexelFormat::of_vulkan(u32 format) {
  // On a little-endian host, A8B8G8R8 in one word is R8G8B8A8 under another number.
  constexpr u32 kFirstAsWord = 51;
  constexpr u32 kLastAsWord = 57;
  if (format >= kFirstAsWord && format <= kLastAsWord)
    format -= kFirstAsWord - named("rgba8")->vulkan;
  return format_where([&](const TexelFormat& each) { return each.vulkan == format; });
}

const TexelFormat* TexelFormat::of_spirv(u32 format) {
  return format_where([&](const TexelFormat& each) { return format != 0 && each.spirv == format; });
}

const TexelFormat* TexelFormat::plain(Numbers numbers, u32 channels, u32 bits) {
  return format_where([&](const TexelFormat& each) {
    return each.numbers == numbers && each.channel_count() == channels && !each.is_packed() &&
           each.channels[0].bits == bits && each.channels[0].shift == 0;
  });
}

u32 TexelFormat::channel_count() const {
  return static_cast<u32>(
      std::ranges::count_if(channels, [](Channel channel) { return channel.bits != 0; }));
}

bool TexelFormat::is_packed() const { return channels[0].bits % 8 != 0; }

ElementType TexelFormat::element() const {
  using enum ElementType::Kind;
  if (is_packed()) return {unsigned_integer, bytes};
  const bool has_sign = numbers == snorm || numbers == sint;
  return {numbers == sfloat ? floating
          : has_sign        ? signed_integer
                            : unsigned_integer,
          is_wide ? bytes : channels[0].bits / 8U};
}

Shape ImageShape::shape() const {
  Shape made(size.rbegin(), size.rend());
  if (format->elements() > 1) made.push_back(format->elements());
  return made;
}

std::string ImageShape::place_of(u64 element) const {
  std::vector<u64> coordinates;
  u64 texel = element / format->elements();
  for (const u32 length : size) {
    coordinates.push_back(texel % length);
    texel /= length;
  }
  std::string text = fmt::format("({})", fmt::join(coordinates, ", "));
  if (format->elements() == 1) return text;
  const u64 shift = element % format->elements() * format->channels[0].bits;
  const auto channel = std::ranges::find(format->channels, shift, &TexelFormat::Channel::shift);
  return text + '.' + "rgba"[channel - format->channels.begin()];
}

std::string ImageShape::spelling() const {
  std::string text =
      fmt::format("{{ format = \"{}\", size = [{}]", format->name, fmt::join(size, ", "));
  const auto add = [&](std::string_view key, auto value, const auto& names) {
    if (value != decltype(value){})
      text += fmt::format(", {} = \"{}\"", key, names.at(static_cast<std::size_t>(value)));
  };
  add("filter", filter, kFilterNames);
  add("address", address, kAddressModeNames);
  add("memory", cuda_memory, kImageMemoryNames);
  return text + " }";
}

}  // namespace lanewise
