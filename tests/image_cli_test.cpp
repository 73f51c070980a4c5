// Pairs with images, from the command line.

#include "common/io/files.hpp"
#include "common/io/png.hpp"
#include "tests/starter_pair.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class CliImages : public KernelPair {
 protected:
  CliImages() { std::filesystem::copy("tests/pairs/blur", folder / "b"); }

  std::vector<u8> pixels(const std::string& file) {
    return values_of<u8>(decode_png(read_file(folder / file)).data);
  }
  void write_photo(const Shape& shape, const std::vector<u8>& values) {
    write_png(folder / "photo.png", {ElementType::of<u8>(), shape, data_of(values)});
  }
};

TEST_F(CliImages, APictureGoesInAndComesOutOnTheSimulatorAndOnADevice) {
  write_photo({1, 2, 3}, {1, 2, 3, 4, 5, 255});
  EXPECT_EQ(checked("b --device sim --input photo=photo.png --save sim", 0).status,
            Status::equivalent);
  checked("b --input photo=photo.png --save real", 0);
  for (const std::string side :
       {"sim/b/default/cuda", "sim/b/default/vulkan", "real/b/default/vulkan"})
    EXPECT_THAT(pixels(side + "/mirrored.png"), ElementsAre(4, 5, 255, 255, 1, 2, 3, 255)) << side;
}

TEST_F(CliImages, AMismatchNamesItsTexelAndIsPainted) {
  edit("b/mirror.comp", "at.y), 0))", "at.y), 0) + vec4(0, 0, at == ivec2(1, 0), 0))");
  write_photo({1, 2}, {8, 16});
  const Outcome run = lanewise("check b --device sim --input photo=photo.png --save out");
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.out, HasSubstr("mirrored(1, 0).b"));
  EXPECT_THAT(pixels("out/b/default/mirrored.differences.png"), ElementsAre(4, 4, 4, 255, 0, 0));
}

TEST_F(CliImages, ADraftHasTheKeyAndRuns) {
  ASSERT_EQ(lanewise("new d --from-sources b/mirror.comp").code, 0);
  EXPECT_THAT(read_text(folder / "d/pair.toml"), HasSubstr("image = { format = \"rgba8\""));
  EXPECT_EQ(checked("d --device sim", 0).status, Status::unchecked);
}

TEST_F(CliImages, AMistakeIsNamed) {
  for (const auto& [from, to, words] : std::vector<std::array<std::string, 3>>{
           {"\"rgba8\"", "'rgba8_sgrb'", "did you mean 'rgba8_srgb'"},
           {"\"rgba8\"", "'rgba8ui'", "rgba8ui"},
           {"\"rgba8\"", "'r8i', filter = 'linear'", "integers cannot be filtered"},
           {"[\"w\", \"h\"]", "['w', 0]", "size"},
           {"[\"w\", \"h\"]", "['w', 'h', 2]", "photo"},
           {"\"r32f\"", "'rg16f'", "r32f"},
           {"fill =", "count = 4\nfill =", "an image cannot have it"}}) {
    write_text(folder / "b/pair.toml", read_text("tests/pairs/blur/pair.toml"));
    edit("b/pair.toml", from, to);
    const Outcome run = lanewise("check b --device sim --api vulkan");
    EXPECT_EQ(run.code, 2) << to << run.out;
    EXPECT_THAT(run.out + run.err, HasSubstr(words));
  }
}

TEST_F(CliImages, AFileThatDoesNotFitIsRefused) {
  edit("b/pair.toml", "\"rgba8\"", "'r8'");
  write_photo({1, 2, 3}, {7, 7, 7, 4, 5, 6});
  const Outcome run = lanewise("check b --device sim --input photo=photo.png");
  EXPECT_EQ(run.code, 2);
  EXPECT_THAT(run.out + run.err,
              AllOf(HasSubstr("photo.png"), HasSubstr("r8 cannot hold its pixel (1, 0)")));
}

}  // namespace
}  // namespace lanewise::test
