// What makes a race fair: the baselines' forms, the cache's flush, and the buffers' new places.

#include <set>

#include "common/check/checked_workload.hpp"
#include "common/check/readback.hpp"
#include "common/run/run_case.hpp"
#include "common/timing/sampler.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

class DeviceBaseline : public testing::TestWithParam<const char*> {};

TEST_P(DeviceBaseline, IsRightInEveryForm) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  for (const bool is_small : {true, false}) {  // CUB has other kernels for one tile.
    const bool is_gemm = std::string_view(GetParam()).starts_with("gemm");
    const Plan plan =
        plan_case(is_gemm ? case_of(GetParam(), {"m=96", "n=160", is_small ? "k=32" : "k=2048"})
                          : case_of(GetParam(), {is_small ? "n=1000" : "n=1000003"}),
                  opened().device());
    for (std::size_t form = 0, forms = 1; form < forms; ++form) {
      PreparedBaseline library =
          opened().backend(Api::cuda)->prepare_baseline(plan.baseline.value()).value();
      forms = library.forms.size();
      library.choose(form);
      CheckedWorkload checked(library.name, plan.baseline->buffers, std::move(library.workload));
      checked.check(2);
      EXPECT_EQ(checked.findings().size(), 0U) << library.forms[form];
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, DeviceBaseline,
                         testing::Values("sort/keys", "sort/pairs", "gemm/f32", "gemm/f16",
                                         "gemm/bf16", "gemm/i8"),
                         [](const auto& test) { return identifier(test.param); });

TEST(DeviceRace, NamesTheBaselinesFastestForm) {
  LANEWISE_REQUIRE_SIDE(Api::cuda);
  Case request = case_of("sort/keys", {"n=2^20"});
  request.timed = true;
  const FormTrial forms = run_case(opened(), request).baseline.value().forms;
  EXPECT_EQ(forms.times_us.size(), 4U);
  for (const auto& [form, time] : forms.times_us)
    EXPECT_LE(forms.times_us.at(forms.fastest), time) << form;
}

TEST(Race, WarmsUpLongerWhereTheClocksMayHaveFallen) {
  using std::chrono_literals::operator""ms;
  EXPECT_EQ(warm_up_after(3000ms, false), 1000ms);
  EXPECT_EQ(warm_up_after(100ms, false), StoppingRule{}.warm_up);
  EXPECT_EQ(warm_up_after(3000ms, true), StoppingRule{}.warm_up);
}

TEST(Race, ATrialKeepsEveryTimeAndNamesTheLeast) {
  FormTrial trial;
  trial.add("first", 3);
  trial.add("second", 1);
  trial.add("third", 2);
  EXPECT_EQ(trial.fastest, "second");
  EXPECT_EQ(trial.times_us.size(), 3U);
}

// Takes no time, and notes what a race asks of it.
class Spy final : public Workload {
 public:
  Memory& memory(std::size_t /*buffer*/) override { throw std::logic_error("it has none"); }
  std::vector<Finding> run() override { return {}; }
  void checkpoint() override {}
  void relocate() override { ++moves; }
  std::vector<double> time(std::size_t samples, Workload* prelude,
                           std::span<const std::size_t> /*splits*/) override {
    preludes.insert(prelude);
    std::vector<double> times(samples, 1);
    return times;
  }
  [[nodiscard]] std::vector<KernelStats> stats() const override { return {}; }

  std::size_t moves = 0;
  std::set<Workload*> preludes;
};

TEST(DeviceRace, MovesTheBuffersForEachRoundAndOnAGpuFlushesSeveralTimesL2) {
  for (const Api api : kApis) {
    if (opened().backend(api) == nullptr) continue;
    Spy spy;
    const auto rounds = opened().race(std::array{OpenDevice::TimedWorkload{api, &spy}});
    EXPECT_EQ(spy.moves, rounds.at(0).size());
    ASSERT_EQ(spy.preludes.size(), 1U);
    Workload* const flush = *spy.preludes.begin();
    ASSERT_EQ(flush == nullptr, opened().device().is_cpu());
    if (flush == nullptr) continue;
    const Layout read = flush->memory(0).layout();
    EXPECT_GE(read.end - read.begin, 4 * opened().device().l2_bytes.value());
  }
}

// Adds 1 to its one word, which starts as 0.
std::unique_ptr<Workload> counter(Backend& backend) {
  const auto launch = [](const char* text) {
    return Launch{{.source = {"count", text}, .entry = "count"}, {}, {}, {"word"}};
  };
  auto workload =
      backend.prepare({.buffers = {{"word", ElementType::of<u32>(), 1, Role::scratch}},
                       .passes = {{launch("__global__ void count(unsigned* word) { ++*word; }"),
                                   launch("#version 450\nlayout(local_size_x = 1) in;\n"
                                          "layout(binding = 0) buffer B { uint word; };\n"
                                          "void main() { ++word; }")}}});
  workload->memory(0).fill({});
  return workload;
}

u32 count_in(Workload& workload) {
  return values_of<u32>(read_shared(workload.memory(0), sizeof(u32), {})).at(0);
}

TEST(DeviceRace, ThePreludeRunsForEachSampleAndMovedBuffersKeepTheirContents) {
  for (const Api api : kApis) {
    if (opened().backend(api) == nullptr) continue;
    const auto timed = counter(*opened().backend(api));
    const auto prelude = counter(*opened().backend(api));
    EXPECT_EQ(timed->time(3, prelude.get(), {}).size(), 3U);
    timed->relocate();
    timed->time(4, prelude.get(), {});
    EXPECT_EQ(count_in(*timed), 7U);
    EXPECT_EQ(count_in(*prelude), 7U);
    EXPECT_THAT(opened().backend(api)->take_validation_messages(), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace lanewise::test
