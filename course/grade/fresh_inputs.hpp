#pragma once

// A seed changes only the inputs that are filled at random. The others could be learnt by heart, so
// they are made afresh from their own values, which keeps them within their range.

#include "common/data/array.hpp"
#include "common/data/random.hpp"
#include "common/plan/plan.hpp"

namespace lanewise {

enum class Freshening {
  redrawn,   // Each element is any one of the old ones, so even a sum changes.
  shuffled,  // for a buffer whose elements must stay distinct
  varied,    // for an input whose elements are all equal: each gains from 0 to 3
};

std::string_view to_string(Freshening how);

// Nothing if it would be the same again, or that way does not suit it.
std::optional<Array> freshened(const Buffer& buffer, Freshening how, const RandomStream& random);

}  // namespace lanewise
