#include "common/check/caveats.hpp"

#include <fmt/core.h>

namespace lanewise {
namespace {

// Empty if the device has no such fault. The loop limit is probed, and marks the versions of
// lavapipe that have the others.
std::string fault_of(const Device& device, Habit habit) {
  if (habit == Habit::subgroups_across_rows) {
    return device.linear_lanes ? "" : "it does not fill a subgroup across the rows of a block";
  }
  if (!device.loop_limit) return "";
  switch (habit) {
    case Habit::loops:
      return fmt::format(
          "if a shader's loops are long, it silently ends them after {} iterations in all",
          *device.loop_limit);
    case Habit::fence_in_loop:
      return "it can lose stores after a fence in a loop that subgroups leave at different times";
    case Habit::fma: return "it does not fuse fma()";
    case Habit::round_even:
      return device.subgroup_size == 16 ? "at 16 lanes its roundEven(2.5) is 3" : "";
    case Habit::all_equal: return "its subgroupAllEqual(NaN) is true";
    default: return "";
  }
}

}  // namespace

std::vector<std::string> driver_caveats(const Device& device, const std::set<Habit>& habits) {
  std::vector<std::string> caveats;
  for (const Habit habit : habits) {
    const std::string fault = fault_of(device, habit);
    if (!fault.empty())
      caveats.push_back("a fault of the driver could explain this result: " + fault);
  }
  return caveats;
}

}  // namespace lanewise
