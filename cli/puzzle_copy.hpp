#pragma once

#include "cli/commands.hpp"

namespace lanewise::cli {

// A puzzle in a student's folder. Only the languages that have been filled in are run.
class PuzzleCopy {
 public:
  // If that is all that the options name.
  static std::optional<PuzzleCopy> named_by(const RunOptions& options);

  // On the simulator, unless a device is asked for.
  [[nodiscard]] RunOptions suited(RunOptions options) const;
  [[nodiscard]] std::string closing_words(const RunOptions& options, ExitCode code) const;

 private:
  const Exercise* puzzle_ = nullptr;
  PerApi<bool> is_attempted_;
  std::vector<std::string> files_;
};

}  // namespace lanewise::cli
