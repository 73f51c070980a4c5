#pragma once

#include <algorithm>
#include <vector>

namespace lanewise {

template <class T>
void add_once(std::vector<T>& list, const T& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

}  // namespace lanewise
