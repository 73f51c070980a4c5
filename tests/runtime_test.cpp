// The order of a program's work, and the reader of its device code.

#include "runtime/fatbin/fatbin.hpp"
#include "runtime/order/history.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

using runtime::Clock;
using runtime::DeviceImage;
using runtime::touching;

Clock clock_after(runtime::Moment moment) {
  Clock clock;
  clock.join(moment);
  return clock;
}

std::vector<runtime::Race> races_of_reading(const runtime::History& history, u64 address,
                                            const Clock& after) {
  return history.races({"read"}, {touching({address, 1}, false)}, after, after);
}

TEST(History, NamesTheLastWorkToTouchAByte) {
  runtime::History history;
  history.record({0, 1}, {"fill", 1}, touching({100, 8}, true), false);
  history.record({0, 2}, {"fill", 2}, touching({104, 8}, true), false);
  EXPECT_EQ(races_of_reading(history, 103, {}).at(0).earlier.work.launch, 1U);
  EXPECT_EQ(races_of_reading(history, 104, {}).at(0).earlier.work.launch, 2U);
  EXPECT_TRUE(races_of_reading(history, 112, {}).empty());
  EXPECT_TRUE(races_of_reading(history, 103, clock_after({0, 1})).empty());
  EXPECT_EQ(races_of_reading(history, 104, clock_after({0, 1})).size(), 1U);
  history.finish(clock_after({0, 2}));
  EXPECT_FALSE(history.has_work_outside({}));
}

TEST(History, StaysSmallAndMakesUpNoRace) {
  constexpr u64 kLaunches = 1000;
  runtime::History history;
  for (u64 i = 1; i <= kLaunches; ++i)
    history.record({0, i}, {"put", i}, touching({i, 1}, true), true);
  u64 kept = 0;
  history.for_each_watched([&](const sim::Touched&) { ++kept; });
  EXPECT_LT(kept, kLaunches / 10);
  for (u64 i = 1; i <= kLaunches; i += 37) {
    EXPECT_EQ(races_of_reading(history, i, {}).size(), 1U);
    EXPECT_TRUE(races_of_reading(history, i, clock_after({0, i})).empty());
  }
}

// Each is `twice`, from nvcc 13.0 with -fatbin -arch=sm_90 and one way of compressing.
TEST(Fatbin, IsReadInEveryPacking) {
  using enum DeviceImage::Packing;
  for (const auto& [name, packing] : {std::pair{"plain", plain}, {"lz4", lz4}, {"zstd", zstd}}) {
    const std::string file = read_text(fmt::format("tests/data/fatbins/{}.fatbin", name));
    const auto images = runtime::images_in(file);
    const DeviceImage* ptx = runtime::best_image(images, DeviceImage::Kind::ptx, 90);
    const DeviceImage* cubin = runtime::best_image(images, DeviceImage::Kind::cubin, 90);
    ASSERT_TRUE(ptx != nullptr && cubin != nullptr);
    EXPECT_EQ(ptx->packing, packing);
    EXPECT_THAT(runtime::unpack(*ptx), testing::HasSubstr(".entry twice("));
    EXPECT_EQ(runtime::functions_in(runtime::unpack(*cubin)).at("twice").registers, 8U);
    EXPECT_THAT(refusal([&] { runtime::images_in(file.substr(0, file.size() - 1)); }),
                testing::HasSubstr("cut short"));
  }
}

}  // namespace
}  // namespace lanewise::test
