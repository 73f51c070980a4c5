#pragma once

#include <span>

#include "common/result/coverage.hpp"
#include "simulator/program/program.hpp"

namespace lanewise::sim {

// Which lines of one program its launches have run.
class LinesRun {
 public:
  // `entered` is a launch's. Returns whether it came anywhere new.
  bool add(std::span<const u8> entered);

  [[nodiscard]] LineCoverage of(const Program& program) const;

 private:
  std::vector<u8> entered_;
};

}  // namespace lanewise::sim
