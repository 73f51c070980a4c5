#pragma once

#include <algorithm>
#include <vector>

namespace lanewise {

// Returns the item's index.
template <class T>
std::size_t add_once(std::vector<T>& list, const T& item) {
  const auto index = static_cast<std::size_t>(std::ranges::find(list, item) - list.begin());
  if (index == list.size()) list.push_back(item);
  return index;
}

}  // namespace lanewise
