#pragma once

#include <cstddef>
#include <vector>

#include "common/data/element.hpp"

namespace lanewise {

using Shape = std::vector<std::size_t>;

// The contents of a user's file, in C order. An image is rows x columns [x channels].
struct Array {
  ElementType type;
  Shape shape;
  Data data;

  [[nodiscard]] std::size_t count() const { return data->size() / type.size; }
};

}  // namespace lanewise
