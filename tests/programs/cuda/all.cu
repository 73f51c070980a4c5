// The programs of this folder as one, so that nvcc runs once. Its argument chooses which.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "cases.cu"

namespace error_codes {
#include "right/error-codes.cu"
}
namespace image_invert {
#include "right/image-invert.cu"
}
namespace occupancy {
#include "right/occupancy.cu"
}
namespace textures {
#include "right/textures.cu"
}
namespace objects {
#include "objects.cu"
}
namespace two_stage_sum {
#include "right/two-stage-sum.cu"
}

namespace block_too_large {
#include "faulty/block-too-large.cu"
}
namespace bytes_for_elements {
#include "faulty/bytes-for-elements.cu"
}
namespace forgot_copy {
#include "faulty/forgot-copy.cu"
}
namespace host_pointer_in_kernel {
#include "faulty/host-pointer-in-kernel.cu"
}
namespace managed_read_early {
#include "faulty/managed-read-early.cu"
}
namespace two_streams_no_event {
#include "faulty/two-streams-no-event.cu"
}

#define FIXED
namespace fixed_block_too_large {
#include "faulty/block-too-large.cu"
}
namespace fixed_bytes_for_elements {
#include "faulty/bytes-for-elements.cu"
}
namespace fixed_forgot_copy {
#include "faulty/forgot-copy.cu"
}
namespace fixed_host_pointer_in_kernel {
#include "faulty/host-pointer-in-kernel.cu"
}
namespace fixed_managed_read_early {
#include "faulty/managed-read-early.cu"
}
namespace fixed_two_streams_no_event {
#include "faulty/two-streams-no-event.cu"
}

int main(int count, char** arguments) {
  const std::map<std::string, int (*)()> programs{
      {"error-codes", error_codes::main},
      {"image-invert", image_invert::main},
      {"occupancy", occupancy::main},
      {"textures", textures::main},
      {"objects", objects::main},
      {"two-stage-sum", two_stage_sum::main},
      {"block-too-large", block_too_large::main},
      {"bytes-for-elements", bytes_for_elements::main},
      {"forgot-copy", forgot_copy::main},
      {"host-pointer-in-kernel", host_pointer_in_kernel::main},
      {"managed-read-early", managed_read_early::main},
      {"two-streams-no-event", two_streams_no_event::main},
      {"fixed-block-too-large", fixed_block_too_large::main},
      {"fixed-bytes-for-elements", fixed_bytes_for_elements::main},
      {"fixed-forgot-copy", fixed_forgot_copy::main},
      {"fixed-host-pointer-in-kernel", fixed_host_pointer_in_kernel::main},
      {"fixed-managed-read-early", fixed_managed_read_early::main},
      {"fixed-two-streams-no-event", fixed_two_streams_no_event::main}};
  if (programs.count(arguments[1]) != 0) return programs.at(arguments[1])();
  cases::cured = count > 2;
  cases::all.at(arguments[1])();
}
