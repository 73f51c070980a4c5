#include "common/data/parallel.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <stdexcept>

namespace lanewise {
namespace {

bool runs_each_nested_item_once() {
  constexpr std::size_t kSide = 40;
  std::vector<std::atomic<int>> calls(kSide * kSide);
  run_on_all_cores(kSide, [&](std::size_t row) {
    run_on_all_cores(kSide, [&](std::size_t column) { ++calls[row * kSide + column]; });
  });
  return std::ranges::all_of(calls, [](const auto& count) { return count == 1; });
}

TEST(AllCores, CallsMayNest) { EXPECT_TRUE(runs_each_nested_item_once()); }

TEST(AllCores, TheFirstItemThatFailsIsTheOneReported) {
  const auto fail = [] {
    run_on_all_cores(100, [](std::size_t item) {
      if (item == 7) ::usleep(2000);
      if (item >= 7) throw std::runtime_error(std::to_string(item));
    });
  };
  EXPECT_THAT(fail, testing::ThrowsMessage<std::runtime_error>(testing::StrEq("7")));
  EXPECT_TRUE(runs_each_nested_item_once());
}

TEST(AllCores, WorksAfterAFork) {
  ASSERT_TRUE(runs_each_nested_item_once());
  const pid_t child = ::fork();
  if (child == 0) ::_exit(runs_each_nested_item_once() ? 0 : 1);
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace lanewise
