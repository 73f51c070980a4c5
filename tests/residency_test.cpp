#include "common/plan/residency.hpp"

#include "tests/support.hpp"

#ifdef LANEWISE_HAS_CUDA
#include <cuda_occupancy.h>
#endif

namespace lanewise::test {
namespace {

std::string on_h100(const BlockNeeds& block) {
  const Residency found = calculate_residency(kH100, block);
  return fmt::format("{} blocks, {}%, {}", found.blocks, found.percent, found.limited_by);
}

TEST(Residency, NamesEachLimit) {
  EXPECT_EQ(on_h100({256, 16, 0}), "8 blocks, 100%, warps");
  EXPECT_EQ(on_h100({256, 33, 0}), "6 blocks, 75%, registers");
  EXPECT_EQ(on_h100({128, 16, 24576}), "9 blocks, 56.25%, shared memory");
  EXPECT_EQ(on_h100({32, 16, 0}), "32 blocks, 50%, block slots");
}

TEST(Residency, EqualsTheToolkitsCalculator) {
#ifdef LANEWISE_HAS_CUDA
  cudaOccDeviceProp h100;
  h100.computeMajor = 9;
  h100.maxThreadsPerBlock = 1024;
  h100.maxThreadsPerMultiprocessor = 2048;
  h100.regsPerBlock = h100.regsPerMultiprocessor = 65536;
  h100.warpSize = 32;
  h100.sharedMemPerBlock = 49152;
  h100.sharedMemPerMultiprocessor = kH100.shared_bytes;
  h100.sharedMemPerBlockOptin = kH100.shared_bytes - kH100.shared_reserved;
  h100.reservedSharedMemPerBlock = kH100.shared_reserved;
  h100.numSms = 132;
  const cudaOccDeviceState state;
  for (const u32 threads : {1, 33, 96, 100, 256, 352, 1024}) {
    for (u32 registers = 8; registers <= 255; registers += 7) {
      for (const u32 shared : {0, 1, 6000, 6273, 24577, 49152}) {
        cudaOccFuncAttributes kernel;
        kernel.maxThreadsPerBlock = 1024;
        kernel.numRegs = static_cast<int>(registers);
        kernel.sharedSizeBytes = shared;
        cudaOccResult answer{};
        ASSERT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&answer, &h100, &kernel, &state,
                                                          static_cast<int>(threads), 0),
                  CUDA_OCC_SUCCESS);
        EXPECT_EQ(calculate_residency(kH100, {threads, registers, shared}).blocks,
                  static_cast<u64>(answer.activeBlocksPerMultiprocessor))
            << threads << " threads, " << registers << " registers, " << shared << " bytes";
      }
    }
  }
#else
  GTEST_SKIP() << "this build is Vulkan-only";
#endif
}

}  // namespace
}  // namespace lanewise::test
