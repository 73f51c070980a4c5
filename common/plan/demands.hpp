#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace lanewise {

// Things that a shader does, and that some drivers get wrong.
enum class Habit { loops, fence_in_loop, subgroups_across_rows, fma, round_even, all_equal };

// What a plan's shaders ask of any device that is to run them, by the specification's names.
struct Demands {
  std::set<std::string> features;               // and extensions
  std::map<std::string, std::uint64_t> limits;  // the most that any pass uses
  std::set<Habit> habits;
};

}  // namespace lanewise
