#pragma once

#include "common/run/plan_run.hpp"
#include "tests/support.hpp"

namespace lanewise::test {

// The simulator, with the shader at `width` lanes and no limit to its work.
OpenDevice simulator(u32 width = kWarpLanes);

// One kernel or shader that reads the buffer "in" and writes the buffer "out".
struct OneLaunch {
  Api api = Api::vulkan;
  Code code;
  Dim3 grid;
  Dim3 block;
  Data input;
  std::size_t output_bytes = 0;

  // What it leaves in "out". Any finding fails the test.
  [[nodiscard]] Data output_on(OpenDevice& device) const;
};

}  // namespace lanewise::test
