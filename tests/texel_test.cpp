// The table of formats and the sampler, against values worked out from the specifications.

#include "common/data/texel.hpp"

#include <bit>
#include <cmath>

#include "common/data/filtering.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

using Colour = std::array<float, 4>;

Colour decoded(const char* format, u64 bits) {
  return std::bit_cast<Colour>(
      decode_texel(*TexelFormat::named(format), std::as_bytes(std::span(&bits, 1)).data()));
}

u64 encoded(const char* format, const Colour& colour) {
  u64 bits = 0;
  encode_texel(*TexelFormat::named(format), std::bit_cast<Texel>(colour),
               std::as_writable_bytes(std::span(&bits, 1)).data());
  return bits;
}

TEST(Texels, BitsMeanWhatVulkanSays) {
  EXPECT_THAT(decoded("rgba8", 0xff330000), ElementsAre(0, 0, 0.2F, 1));
  EXPECT_THAT(decoded("bgra8", 0x00000033), ElementsAre(0, 0, 0.2F, 0));
  EXPECT_THAT(decoded("rg8_snorm", 0x7f80), ElementsAre(-1, 1, 0, 1));
  EXPECT_THAT(decoded("r16f", 0xc100), ElementsAre(-2.5, 0, 0, 1));
  EXPECT_THAT(decoded("rgb10_a2", 0x400003ff), ElementsAre(1, 0, 0, 1 / 3.0F));
  EXPECT_THAT(decoded("r11f_g11f_b10f", 0x3c0 | 0x420 << 11 | 0x1c0U << 22),
              ElementsAre(1, 3, 0.5, 1));
  EXPECT_THAT(decoded("rgba8_srgb", 0x3300bcff),
              ElementsAre(1, FloatNear(0.5029F, 2e-3F), 0, 0.2F));
}

TEST(Texels, AStoreClampsAndRounds) {
  EXPECT_EQ(encoded("rgba8", {-1, 7, 0.3F / 255, 0.7F / 255}), 0x0100ff00U);
  EXPECT_EQ(encoded("rg8_snorm", {-3, std::nanf("")}), 0x0081U);
  EXPECT_EQ(encoded("r11f_g11f_b10f", {-1, 3, 0}), 0x420U << 11);
}

TEST(Texels, EveryFormatKeepsWhatItCanHold) {
  for (const TexelFormat& format : TexelFormat::all()) {
    for (u32 seed = 0; seed < 256; ++seed) {
      std::array<std::byte, 16> bytes{};
      for (u32 i = 0; i < bytes.size(); ++i)
        bytes.at(i) = static_cast<std::byte>(i % 2 == 0 ? seed : (seed + 13 * i) % 0x3c);
      const Texel texel = decode_texel(format, bytes.data());
      const auto is_nan = [](u32 word) { return std::isnan(std::bit_cast<float>(word)); };
      if (!format.is_integer() && std::ranges::any_of(texel, is_nan)) continue;
      encode_texel(format, texel, bytes.data());
      ASSERT_EQ(decode_texel(format, bytes.data()), texel) << format.name << " " << seed;
    }
  }
}

TEST(Texels, TheWeightsInAPlaneAreAnH200s) {
  const ImageView plane = ImageView::dense(*TexelFormat::named("r8"), 2, {2, 2, 1}, 1, 1);
  const auto weights = [&](float x, float y) {
    const Taps taps =
        taps_of_sample(plane, SamplerState::of(Filter::linear, AddressMode::clamp, false),
                       {{0.5F + x / 256, 0.5F + y / 256}});
    std::array<float, 4> all{};
    for (u32 i = 0; i < taps.count; ++i) all.at(taps.offsets.at(i)) = 256 * taps.weights.at(i);
    return all;
  };
  EXPECT_THAT(weights(37, 101), ElementsAre(133, 22, 86, 15));
  EXPECT_THAT(weights(74, 202), ElementsAre(38, 16, 144, 58));
  EXPECT_THAT(weights(185, 249), ElementsAre(2, 5, 69, 180));
}

TEST(Texels, EachAddressModeBringsASampleBack) {
  const ImageView line = ImageView::dense(*TexelFormat::named("r8"), 1, {3, 1, 1}, 1, 1);
  const auto texels = [&](AddressMode mode) {
    std::string all;
    for (int x = -4; x < 7; ++x) {
      const Taps taps = taps_of_sample(line, SamplerState::of(Filter::nearest, mode, false),
                                       {{static_cast<float>(x) + 0.5F}, 1});
      all += taps.offsets[0] == Taps::kBorder ? "-" : std::to_string(taps.offsets[0]);
    }
    return all;
  };
  EXPECT_EQ(texels(AddressMode::clamp), "00000122222");
  EXPECT_EQ(texels(AddressMode::border), "----012----");
  EXPECT_EQ(texels(AddressMode::wrap), "20120120120");
  EXPECT_EQ(texels(AddressMode::mirror), "22100122100");
  EXPECT_EQ(texels(AddressMode::mirror_once), "22100122222");
}

}  // namespace
}  // namespace lanewise::test
