#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/plan/plan.hpp"

namespace lanewise {

// Lets a crash or a hang be put down to one pass. A workload's first run waits for each pass in
// turn. Later runs are submitted whole, as timed ones are.
class PassNames {
 public:
  // For each launch, in order. Returns its name: "pass 2 (scan.comp)".
  const std::string& add(const Launch& launch);

  // `execute(begin, end)` runs that range of the `launches`, and waits for it.
  void run(std::size_t launches, const std::function<void(std::size_t, std::size_t)>& execute);

 private:
  std::vector<std::string> names_;
  bool has_run_ = false;
};

}  // namespace lanewise
