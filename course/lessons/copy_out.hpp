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

// A puzzle likewise, with its page, and its code left to fill in.
PairFiles copy_out_puzzle(const NamedVariant& named, const Device& device);

// The same as an assignment for `grade`, with a copy in `handout` that is for the students to mend.
// Its inputs are random where they can be, and it has no expected values. A puzzle is set in the
// `language` given, or else in CUDA.
PairFiles copy_out_assignment(const NamedVariant& named, const Device& device,
                              std::optional<Api> language);

// The end of a handout's README. `check` is the command that tries the work.
std::string how_to_hand_in(std::span<const std::string> files, const std::string& check);

// The flags of `check` under which a copy of that exercise fails while it is wrong.
std::string check_flags(const Exercise& exercise);

}  // namespace lanewise
