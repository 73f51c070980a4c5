#pragma once

#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// Memory holds the newest value of each place. This may give an atomic load an older one. It is
// called around each atomic access that is in bounds, with one lane at a time.
class WeakMemory {
 public:
  virtual ~WeakMemory() = default;

  virtual void before(const Step& step, const AccessStep& how, u32 window, u64 offset) = 0;
  // For a load, the registers hold the newest value.
  virtual void after(RegisterFile& registers, const Step& step, const AccessStep& how) = 0;
};

}  // namespace lanewise::sim
