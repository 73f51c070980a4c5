#include <gtest/gtest.h>

#include "common/text.hpp"
#include "tests/support.hpp"

namespace {

constexpr int kSkipped = 77;  // CTest's SKIP_RETURN_CODE

// LANEWISE_TEST_DEVICE says what a run is meant to cover, so that it cannot pass on something else.
int check_device(const std::string& wanted) {
  const lanewise::System& system = lanewise::test::opened().system();
  if (wanted == "gpu") {
    if (system.has_both()) return 0;
    fmt::print("Skipped: {}\n", system.not_run.cuda.value_or(system.not_run.vulkan.value_or("")));
    return kSkipped;
  }
  const lanewise::Device& device = lanewise::test::opened().device();
  if (device.is_cpu() && wanted == fmt::format("lavapipe-{}", device.subgroup_size)) return 0;
  fmt::print("Wanted {}, and got {} with {} lanes\n", wanted, device.name, device.subgroup_size);
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const auto wanted = lanewise::environment("LANEWISE_TEST_DEVICE");
  int code = wanted ? check_device(*wanted) : 0;
  if (code == 0) code = RUN_ALL_TESTS();
  lanewise::test::close_device();
  return code;
}
