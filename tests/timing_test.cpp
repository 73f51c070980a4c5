// The statistics and the sampler, on samples whose truth is known. No device is timed here.

#include <cmath>
#include <random>

#include "common/run/calibration.hpp"
#include "common/timing/sampler.hpp"
#include "course/lessons/relate.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

// Two checked_sides that share a drift, and each have noise between blocks, within them, and
// outliers.
std::pair<Rounds, Rounds> race(double ratio, std::size_t rounds, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise;
  std::pair<Rounds, Rounds> both;
  for (std::size_t round = 0; round < rounds; ++round) {
    const double drift = 0.01 * noise(random);
    for (const auto& [side, time] : {std::pair{&both.first, 100 * ratio}, {&both.second, 100.0}}) {
      const double block = drift + 0.005 * noise(random);
      std::vector<double>& samples = side->emplace_back(8);
      for (double& sample : samples)
        sample = time * std::exp(block + 0.01 * noise(random)) * (random() % 50 == 0 ? 3 : 1);
    }
  }
  return both;
}

TEST(Statistics, QuantilesOfDistinctSamples) {
  EXPECT_EQ(quantile({5, 1, 3}, 0.5), 3);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 0.5), 2.5);
  const Summary summary = summarise({{1, 2}, {3, 1000}});
  EXPECT_EQ(summary.median_us, 2.5);
  EXPECT_EQ(summary.min_us, 1);
  EXPECT_EQ(summary.iqr_us, 500);
  EXPECT_EQ(summary.samples, 4U);
}

TEST(Statistics, AMedianOfTicksMovesBetweenThem) {
  EXPECT_EQ(quantile({1, 1, 1, 2}, 0.5), 1.25);
  EXPECT_EQ(quantile({7, 7, 7}, 0.5), 7);
}

TEST(Statistics, TheIntervalHoldsTheTrueRatioNineteenTimesInTwenty) {
  constexpr unsigned kTrials = 400;
  for (const double truth : {1.0, 2.8}) {
    unsigned held = 0;
    for (unsigned seed = 0; seed < kTrials; ++seed) {
      const auto [top, bottom] =
          race(truth, StoppingRule{}.min_rounds, seed + static_cast<unsigned>(1000 * truth));
      const Interval ratio = ratio_of_medians(top, bottom);
      held += ratio.holds(truth) ? 1 : 0;
      EXPECT_LT(ratio.relative_half_width(), 0.025);
    }
    EXPECT_GE(held, kTrials * 93 / 100) << truth;
    EXPECT_LT(held, kTrials) << "an interval that never misses is too wide";
  }
}

TEST(Statistics, TwoPercentIsToldFromNoDifference) {
  const auto [top, bottom] = race(1.02, 48, 1);
  const Interval ratio = ratio_of_medians(top, bottom);
  EXPECT_NEAR(ratio.value, 1.02, 0.005);
  EXPECT_FALSE(ratio.holds(1));
}

constexpr StoppingRule kPatient{.budget = std::chrono::hours(1), .warm_up = {}};

TEST(Sampler, DriftAndTheCostOfSwitchingCancel) {
  double slowing = 1;
  const auto source = [&](double time) {
    return [&slowing, time](std::size_t count) {
      std::vector<double> samples(count);
      for (double& sample : samples) sample = time * (slowing += 0.0002);
      samples[0] += 50;
      return samples;
    };
  };
  const std::vector<SampleSource> sources{source(10), source(15)};
  const auto rounds = sample_in_turns(sources, kPatient);
  EXPECT_NEAR(ratio_of_medians(rounds[1], rounds[0]).value, 1.5, 0.003);
  EXPECT_LT(summarise(rounds[0]).median_us, 20);
}

// A workload is 10% slower in half of the places where its buffers may lie.
TEST(Sampler, IntervalsOfSeparateRunsOverlapThoughPlacementMatters) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.002);
  const auto run = [&](bool moves) {
    double place = 0;
    const auto draw_place = [&] { place = random() % 2 == 0 ? 110 : 100; };
    const auto source = [&](const double& time) -> SampleSource {
      return
          [&](std::size_t count) { return std::vector<double>(count, time * (1 + noise(random))); };
    };
    draw_place();
    const double steady = 100;
    const auto rounds = sample_in_turns(std::array{source(place), source(steady)}, kPatient, [&] {
      if (moves) draw_place();
    });
    return ratio_of_medians(rounds[0], rounds[1]);
  };
  const auto overlaps_in_40 = [&](bool moves) {
    int overlaps = 0;
    for (int trial = 0; trial < 40; ++trial) {
      const Interval a = run(moves);
      const Interval b = run(moves);
      overlaps += a.low <= b.high && b.low <= a.high ? 1 : 0;
    }
    return overlaps;
  };
  EXPECT_GE(overlaps_in_40(true), 38);
  EXPECT_LE(overlaps_in_40(false), 30);
}

// On this card each process has its own cost of a launch, and its own speed, for each API.
class DriftingCard {
 public:
  DriftingCard(double fixed_us, double share, unsigned seed)
      : fixed_us_(fixed_us), share_(share), random_(seed) {}

  Rounds in_a_new_process(double time_us) {
    const double own = time_us * (1 + share_ * noise_(random_)) + fixed_us_ * noise_(random_);
    Rounds rounds(StoppingRule{}.min_rounds);
    for (auto& round : rounds) round = {own * (1 + 0.0005 * noise_(random_))};
    return rounds;
  }

  // As a run measures it.
  System calibrated() {
    std::vector<Yardsticks> measured(kDriftProcesses);
    System system{.devices = {Device{.name = "a card"}, Device{.name = "a card"}}};
    for (Yardsticks& process : measured) {
      for (const Api api : kApis) {
        process.short_us[api] = summarise(in_a_new_process(4)).median_us;
        process.long_us[api] = summarise(in_a_new_process(200)).median_us;
      }
    }
    set_drift(system, measured);
    return system;
  }

 private:
  double fixed_us_;
  double share_;
  std::mt19937 random_;
  std::normal_distribution<double> noise_;
};

// The interval that a run reports for two sides that truly take the same time.
Interval reported_ratio(DriftingCard& card, const System& system, double time_us) {
  const PerApi<Rounds> rounds{card.in_a_new_process(time_us), card.in_a_new_process(time_us)};
  Result result{.pair = "a pair", .ratio = ratio_of_medians(rounds.vulkan, rounds.cuda)};
  for (const Api api : kApis) result.sides[api] = SideResult{.time = summarise(rounds[api])};
  Report report{system, {result}};
  relate_times(report);
  return report.results.front().ratio.value();
}

TEST(Statistics, TheReportedIntervalHoldsOnAQuietCardAndOnANoisyOne) {
  constexpr unsigned kRuns = 100;
  for (const auto& [fixed_us, share, time_us] :
       {std::tuple{0.02, 0.001, 10.0}, {0.3, 0.001, 10.0}, {0.02, 0.01, 1000.0}}) {
    unsigned held = 0;
    unsigned held_unmeasured = 0;
    double widths = 0;
    for (unsigned seed = 0; seed < kRuns; ++seed) {
      DriftingCard card(fixed_us, share, seed);
      const System system = card.calibrated();
      const Interval ratio = reported_ratio(card, system, time_us);
      held += ratio.holds(1) ? 1 : 0;
      widths += ratio.relative_half_width();
      held_unmeasured +=
          reported_ratio(card, {.devices = system.devices}, time_us).holds(1) ? 1 : 0;
    }
    EXPECT_GE(held, 92U) << fixed_us << ' ' << share;
    EXPECT_LE(held_unmeasured, 40U) << fixed_us << ' ' << share;
    const double needed = 1.96 * std::sqrt(2) * std::hypot(share, fixed_us / time_us);
    EXPECT_LT(widths / kRuns, 1.6 * needed) << fixed_us << ' ' << share;
  }
}

TEST(Sampler, StopsAtThePrecisionOrTheBudget) {
  std::mt19937 random(1);
  const auto rounds_taken = [&](unsigned spread, const StoppingRule& rule) {
    const std::vector<SampleSource> sources{[&](std::size_t count) {
      return std::vector<double>(count, static_cast<double>(100 + random() % spread));
    }};
    return sample_in_turns(sources, rule)[0].size();
  };
  EXPECT_EQ(rounds_taken(1, kPatient), kPatient.min_rounds);
  EXPECT_EQ(rounds_taken(100, kPatient), kPatient.max_rounds);
  EXPECT_EQ(rounds_taken(100, {.budget = {}, .warm_up = {}}), kPatient.min_rounds);
}

}  // namespace
}  // namespace lanewise::test
