#pragma once

#include "runtime/order/clock.hpp"
#include "simulator/memory/address_space.hpp"
#include "simulator/views/footprint.hpp"

namespace lanewise::runtime {

// A launch, a copy or a fill.
struct Work {
  std::string name;  // "`square`", "cudaMemcpyAsync"
  u64 launch = 0;    // which of the program's launches it is, from 1; or 0
  u64 tag = 0;       // the runtime's own, for choosing a cure
};

// One side of a race.
struct Party {
  Work work;
  bool writes = false;
  std::string variable;
  Location location;
  bool is_atomic = false;
};

struct Race {
  Party earlier;
  Moment earlier_at;
  Party later;
  bool is_with_host = false;  // which is then the later
  sim::Address address = 0;   // the first that both touch
};

// "`reverse` (launch 2) reads what `square` (launch 1) wrote, at byte 0 of ALLOCATION (4096 bytes),
// with " and then `missing`, such as "no pipeline barrier between them".
Finding describe(const Race& race, const std::string& allocation, sim::Range extent,
                 std::string_view missing);

// A part of a copy's footprint.
sim::Touched touching(sim::Range range, bool writes);

}  // namespace lanewise::runtime
