#pragma once

#include <string>
#include <vector>

#include "common/plan/demands.hpp"
#include "common/result/finding.hpp"

namespace lanewise {

// The limits that a class of devices can be counted on to reach. docs/checks.md has their sources.
struct Profile {
  std::string name;
  std::map<std::string, std::uint64_t> limits;

  // Throws InputError for an unknown name.
  static const Profile& named(const std::string& name);

  [[nodiscard]] std::vector<Finding> exceeded_by(const Demands& demands) const;
};

}  // namespace lanewise
