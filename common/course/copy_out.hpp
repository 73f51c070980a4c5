#pragma once

#include <map>
#include <string>

#include "common/data/array.hpp"
#include "common/run/selection.hpp"

namespace lanewise {

// A pair's files, by their paths in its folder.
struct PairFiles {
  std::map<std::string, std::string> texts;
  std::map<std::string, Array> arrays;
};

// A small case of a built-in variant as a pair, with its inputs and its expected outputs.
PairFiles copy_out(const NamedVariant& named, const Device& device);

}  // namespace lanewise
