#pragma once

#include "cli/commands.hpp"

namespace lanewise::cli {

// The terminal and the files of `run` and `check`. One that fails does not cost the others.
class RunOutputs {
 public:
  explicit RunOutputs(const RunOptions& options) : options_(options) {}

  // Refuses, before any work, an output that could not be written or is a known input.
  void require_writable(std::span<const Case> cases) const;

  // For a person, unless a file has claimed standard output.
  void print(const std::string& text);

  // Prints and writes the results. Returns their exit code, or that of an output that failed.
  ExitCode finish(const Report& report);

 private:
  void attempt(const std::function<void()>& write);

  const RunOptions& options_;
  bool can_print_ = true;
  ExitCode code_ = ExitCode::passed;
};

}  // namespace lanewise::cli
