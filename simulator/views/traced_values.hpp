#pragma once

// The values that a trace shows, as a reader would write them.

#include <map>
#include <set>

#include "common/result/recording.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

// Is told every step and access of one warp, from the start of a launch.
class TracedValues {
 public:
  TracedValues() = default;
  explicit TracedValues(const Program& program) : is_mask_(program.rows) {}

  // What the step gives to one of the source's variables, if it changes one.
  std::optional<TracedValue> stepped(const Step& step);
  TracedValue moved_by(const AccessEvent& event);

  // Any warp's access says what an array in shared memory holds.
  void learn_type(const AccessEvent& event);
  // Empty if it is as it was when this was last asked.
  std::vector<SharedArray> shared_memory(const Grid& grid, const Block& block);

 private:
  void follow_masks(const Step& step);

  std::vector<bool> is_mask_;   // by row: it holds a ballot, or bits of one
  std::set<u32> mask_regions_;  // the local arrays that one was last stored in
  std::map<std::pair<u32, std::string>, std::vector<std::string>> variables_;  // by call and name
  std::map<u32, ElementType> shared_types_;                                    // by region
  Bytes shared_bytes_;
};

}  // namespace lanewise::sim
