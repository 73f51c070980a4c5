#pragma once

#include "simulator/program/flow.hpp"
#include "simulator/program/program.hpp"

namespace lanewise::sim {

// Remembers which lines each basic block came from, since simplifying it moves and drops code.
class LineMarker {
 public:
  explicit LineMarker(const std::vector<BasicBlock>& blocks);

  // For the same blocks, once they have their final form.
  [[nodiscard]] std::vector<LineMark> marks(const std::vector<BasicBlock>& blocks,
                                            const Program& program) const;

 private:
  std::vector<std::vector<LineMark>> by_block_;
};

}  // namespace lanewise::sim
