#include "common/check/compare.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "common/data/parallel.hpp"
#include "course/exercises/float_sums.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

template <class T = float>
bool agree(const Rule& rule, const std::vector<T>& actual, const std::vector<T>& expected) {
  return !compare(rule, ElementType::of<T>(), *data_of(actual), *data_of(expected));
}

TEST(Compare, ExactMeansBits) {
  EXPECT_TRUE(agree({}, {1, kNan}, {1, kNan}));
  EXPECT_FALSE(agree({}, {-0.0F}, {0.0F}));
  EXPECT_FALSE(agree({}, {std::bit_cast<float>(0x7fffffff)}, {kNan}));
}

TEST(Compare, CountsTheWrongElementsAndFindsTheFirst) {
  const std::vector<u32> expected(5000, 1);
  std::vector<u32> actual = expected;
  actual[1024] = actual[4999] = 2;
  const auto wrong = compare({}, ElementType::of<u32>(), *data_of(actual), *data_of(expected));
  ASSERT_TRUE(wrong);
  EXPECT_EQ(wrong->first, 1024U);
  EXPECT_EQ(wrong->count, 2U);
}

TEST(Compare, SeesOneByteInAnyThreadsShareOfALargeBuffer) {
  const Bytes zeros(2 * kBytesPerThread + 1);
  Bytes other = zeros;
  EXPECT_TRUE(same_bytes(zeros, other));
  for (const std::size_t at :
       {std::size_t{0}, kBytesPerThread - 1, kBytesPerThread, zeros.size() - 1}) {
    other[at] = std::byte{1};
    EXPECT_FALSE(same_bytes(zeros, other)) << at;
    other[at] = {};
  }
}

TEST(Compare, UlpCountsAcrossZero) {
  const float tiny = std::numeric_limits<float>::denorm_min();
  EXPECT_TRUE(agree({WithinUlp{2}}, {-tiny}, {tiny}));
  EXPECT_FALSE(agree({WithinUlp{1}}, {-tiny}, {tiny}));
  EXPECT_TRUE(agree({WithinUlp{1}}, {std::nextafter(1.0F, 2.0F)}, {1}));
  EXPECT_FALSE(agree<i32>({WithinUlp{1}}, {-1}, {1}));
}

TEST(Compare, NoLooseRuleTakesANanOrAnInfinityForANumber) {
  for (const Rule& rule : {Rule{WithinUlp{~u64{0}}}, Rule{WithinTolerance{1e30, 1e300}}}) {
    EXPECT_FALSE(agree(rule, {kNan}, {1}));
    EXPECT_FALSE(agree(rule, {1}, {kNan}));
    EXPECT_FALSE(agree(rule, {1}, {kInfinity}));
    EXPECT_FALSE(agree(rule, {-kInfinity}, {kInfinity}));
    EXPECT_TRUE(agree(rule, {-kNan, kInfinity}, {kNan, kInfinity}));
  }
}

TEST(Compare, ToleranceIsAbsolutePlusRelative) {
  const Rule rule{WithinTolerance{.relative = 0.125, .absolute = 1}};
  EXPECT_TRUE(agree(rule, {10}, {8}));
  EXPECT_FALSE(agree(rule, {10.5}, {8}));
}

TEST(Compare, APermutationKeepsEachValuesCount) {
  EXPECT_TRUE(agree<u32>({Permutation{}}, {2, 1, 2}, {1, 2, 2}));
  EXPECT_FALSE(agree<u32>({Permutation{}}, {2, 1, 1}, {1, 2, 2}));
  EXPECT_FALSE(agree<u32>({Permutation{}}, {2, 1, 3}, {1, 2, 2}));
}

TEST(Compare, TheSumBoundHoldsAndIsNotVacuous) {
  const std::vector<float> x(4096, 0.1F);
  float sequential = 0;
  for (const float value : x) sequential += value;
  const BoundedSum sum = bounded_sum(x, x.size());
  EXPECT_NE(sequential, sum.value);
  EXPECT_TRUE(agree({sum.bound}, {sequential}, {sum.value}));
  EXPECT_FALSE(agree({sum.bound}, {sum.value - 0.2F}, {sum.value}));
}

TEST(Element, EveryHalfSurvivesARoundTrip) {
  const ElementType half{ElementType::Kind::floating, 2};
  EXPECT_EQ((Element{half, 0x7bff}.value()), 65504);
  EXPECT_EQ((Element{half, 0x8001}.value()), -0x1p-24);
  EXPECT_FALSE(Element::exactly(half, 2049));
  for (u64 bits = 0; bits < 0x10000; ++bits) {
    const long double value = Element{half, bits}.value();
    EXPECT_TRUE(std::isnan(value) || Element::exactly(half, value).value().bits == bits) << bits;
  }
}

// The figures are those of the OCP 8-bit Floating Point Specification, and of bfloat16.
TEST(Element, TheSmallFloatsHaveTheirPublishedRanges) {
  const auto value = [](const char* name, u64 bits) {
    return Element{ElementType::named(name).value(), bits}.value();
  };
  EXPECT_EQ(value("f8e4m3", 0x7e), 448);
  EXPECT_EQ(value("f8e4m3", 0x78), 256);
  EXPECT_EQ(value("f8e4m3", 0x81), -0x1p-9);
  EXPECT_TRUE(std::isnan(value("f8e4m3", 0xff)));
  EXPECT_EQ(value("f8e5m2", 0x7b), 57344);
  EXPECT_EQ(value("f8e5m2", 0x01), 0x1p-16);
  EXPECT_EQ(value("f8e5m2", 0xfc), -HUGE_VAL);
  EXPECT_TRUE(std::isnan(value("f8e5m2", 0x7d)));
  for (u32 bits = 0; bits < 0x7f81; ++bits) {
    ASSERT_EQ(value("bf16", bits), std::bit_cast<float>(bits << 16));
  }
  EXPECT_FALSE(ElementType::named("f8"));
}

TEST(Element, EverySmallFloatRoundsToNearestEven) {
  for (const FloatFormat& format : kFloatFormats) {
    if (format.size() > 2) continue;
    for (u64 bits = 0; bits < format.largest(); ++bits) {
      const long double tie = (format.decode(bits) + format.decode(bits + 1)) / 2;
      ASSERT_EQ(format.encode(std::nextafter(tie, 0.0L)), bits) << format.name;
      ASSERT_EQ(format.encode(-tie), format.sign_bit() + bits + bits % 2) << format.name;
      ASSERT_EQ(format.encode(std::nextafter(tie, HUGE_VALL)), bits + 1) << format.name;
    }
    EXPECT_EQ(format.encode(1e300L), format.overflow());
    EXPECT_FALSE(Element::nearest(ElementType::of(format), 1e300L));
    EXPECT_EQ(Element::nearest(ElementType::of(format), HUGE_VALL).has_value(),
              format.has_infinities);
  }
}

TEST(Compare, ALargeBufferIsJudgedInOrderWhateverPieceAnElementIsIn) {
  const std::vector<float> expected(200'000, 1);
  std::vector<float> got(expected.size(), 1.001F);
  got[65'535] = 2;
  got[65'536] = 3;
  got.back() = 5;
  const ElementType type = ElementType::of<float>();
  const Rule rule{WithinTolerance{0, 0.01}};
  const auto wrong = compare(rule, type, *data_of(got), *data_of(expected),
                             [](std::size_t i) { return i == 65'535; });
  ASSERT_TRUE(wrong);
  EXPECT_EQ(wrong->first, 65'536U);
  EXPECT_EQ(wrong->count, 2U);
  EXPECT_EQ(worst_difference(type, *data_of(got), *data_of(expected), rule), 4);
}

}  // namespace
}  // namespace lanewise::test
