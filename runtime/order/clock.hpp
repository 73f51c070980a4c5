#pragma once

#include <algorithm>
#include <vector>

#include "common/data/element.hpp"

namespace lanewise::runtime {

// A place on a timeline. To be after a piece of work is to be after all earlier ones of its
// timeline: a stream is one, and so is what a queue does in one stage. Timelines have small
// numbers.
struct Moment {
  u32 timeline = 0;
  u64 number = 0;  // from 1
};

// The work that something is ordered after.
class Clock {
 public:
  [[nodiscard]] u64 operator[](u32 timeline) const {
    return timeline < latest_.size() ? latest_[timeline] : 0;
  }
  [[nodiscard]] bool is_after(Moment moment) const {
    return (*this)[moment.timeline] >= moment.number;
  }
  [[nodiscard]] bool is_after(const Clock& other) const {
    for (u32 timeline = 0; timeline < other.latest_.size(); ++timeline)
      if ((*this)[timeline] < other.latest_[timeline]) return false;
    return true;
  }

  void join(Moment moment) {
    if (latest_.size() <= moment.timeline) latest_.resize(moment.timeline + 1);
    latest_[moment.timeline] = std::max(latest_[moment.timeline], moment.number);
  }
  void join(const Clock& other) {
    for (u32 timeline = 0; timeline < other.latest_.size(); ++timeline)
      join(Moment{timeline, other.latest_[timeline]});
  }

 private:
  std::vector<u64> latest_;
};

}  // namespace lanewise::runtime
