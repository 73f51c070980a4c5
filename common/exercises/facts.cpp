#include "common/exercises/facts.hpp"

#include "common/text.hpp"

namespace lanewise {

std::string to_string(const Fact& fact) {
  if (const auto* single = std::get_if<Value>(&fact.value)) return to_string(*single);
  std::vector<std::string> items;
  for (const Value& item : std::get<std::vector<Value>>(fact.value))
    items.push_back(to_string(item));
  return "[" + join(items, " ") + "]";
}

}  // namespace lanewise
