#pragma once

// Turns the lines of tests/ptx/forms.txt into kernels, with seeded operands.

#include "tests/one_launch.hpp"

namespace lanewise::test {

constexpr std::size_t kOperandRows = 8192;

struct PtxLine {
  std::string text;
  std::vector<std::string> forms;  // one for each choice of words
  bool is_approximate = false;

  // Thread t writes the results of form f, folded into 64 bits, to out[f * kOperandRows + t].
  [[nodiscard]] OneLaunch launch() const;
};

std::vector<PtxLine> ptx_lines();

// "f1=0x7f800000 f2=0x1", for a failure's message.
std::string operands_of(const std::string& form, std::size_t row);

}  // namespace lanewise::test
