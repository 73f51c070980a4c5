#pragma once

#include "simulator/detectors/screen.hpp"

namespace lanewise::sim {

// How a launch is run, from the quickest way to the most careful.
enum class Mode : u8 {
  side_by_side,  // on several cores, for blocks that share nothing and whose order cannot matter
  one_by_one,    // on one core, for blocks that share nothing
  in_full,       // on one core, with every block's accesses remembered to the end
};

// A kernel or a shader, lowered once for all its launches in one session.
struct Kernel : Executable {
  using Executable::Executable;

  [[nodiscard]] u64 static_shared_bytes() const;

  std::vector<Range> variables;  // the arguments that follow a kernel's parameters

  // What earlier launches have taught, so that the next is not tried in vain.
  mutable Mode mode = Mode::side_by_side;
  mutable Suspects suspects;
};

}  // namespace lanewise::sim
