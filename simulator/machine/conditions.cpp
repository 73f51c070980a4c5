#include "simulator/machine/conditions.hpp"

#include <bit>

namespace lanewise::sim {

Usage& Usage::operator+=(const Usage& other) {
  work += other.work;
  most_work_of_a_block = std::max(most_work_of_a_block, other.most_work_of_a_block);
  most_iterations = std::max(most_iterations, other.most_iterations);
  has_stored |= other.has_stored;
  has_stopped_blocks |= other.has_stopped_blocks;
  has_polled |= other.has_polled;
  for (const std::size_t memory : {0, 1})
    blind_atomics.at(memory) |= other.blind_atomics.at(memory);
  return *this;
}

bool Usage::depends_on_order() const {
  return has_polled || std::popcount(blind_atomics[0]) > 1 || std::popcount(blind_atomics[1]) > 1;
}

}  // namespace lanewise::sim
