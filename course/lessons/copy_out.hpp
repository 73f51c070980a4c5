#pragma once

#include <map>
#include <string>

#include "common/data/array.hpp"
#include "course/selection/selection.hpp"

namespace lanewise {

// A pair's files, by their paths in its folder.
struct PairFiles {
  std::map<std::string, std::string> texts;
  std::map<std::string, Array> arrays;
};

// A small case of a built-in variant as a pair, with its inputs and its expected outputs.
PairFiles copy_out(const NamedVariant& named, const Device& device);

// The same as an assignment for `grade`, with a copy in `handout` that is for the students to mend.
PairFiles copy_out_assignment(const NamedVariant& named, const Device& device);

// The flags of `check` under which a copy of that exercise fails while it is wrong.
std::string check_flags(const Exercise& exercise);

}  // namespace lanewise
