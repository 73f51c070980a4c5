#include "common/plan/argument.hpp"

#include <algorithm>

namespace lanewise {

std::vector<Argument> flattened(const std::vector<Argument>& args) {
  std::vector<Argument> leaves;
  for (const Argument& argument : args) {
    if (const auto* aggregate = std::get_if<Aggregate>(&argument.value)) {
      std::ranges::move(flattened(aggregate->members), std::back_inserter(leaves));
    } else {
      leaves.push_back(argument);
    }
  }
  return leaves;
}

}  // namespace lanewise
