// The simulator computes what a real driver computes.

#include "tests/random_shader.hpp"

namespace lanewise::test {
namespace {

constexpr u64 kSlices = 16;  // so that GoogleTest's sharding can spread them

using DeviceRandomShaders = testing::TestWithParam<u64>;

TEST_P(DeviceRandomShaders, GiveTheSimulatorsBits) {
  const Device& device = *opened().system().devices.vulkan;
  OpenDevice simulated = simulator(device.subgroup_size);
  const u64 count = device.is_cpu() ? 2 : 128;
  for (u64 i = 0; i < count; ++i) {
    const u64 seed = u64{device.subgroup_size} << 16 | (i * kSlices + GetParam());
    const OneLaunch launch = random_shader(seed, device);
    // A shader that the simulator faults is kept from the device.
    const Data ours = launch.output_on(simulated);
    ASSERT_FALSE(HasFailure()) << launch.code.source.text;
    ASSERT_TRUE(*ours == *launch.output_on(opened())) << "seed " << seed << ":\n"
                                                      << launch.code.source.text;
    EXPECT_FALSE(*ours == *launch.input);
  }
}

INSTANTIATE_TEST_SUITE_P(Slice, DeviceRandomShaders, testing::Range(u64{0}, kSlices));

}  // namespace
}  // namespace lanewise::test
