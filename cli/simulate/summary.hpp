#pragma once

#include <set>

#include "cli/simulate/program_run.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::cli {

// What `simulate` says, on standard error. A fault or a note is told once, however many runs have
// it.
class ProgramSummary {
 public:
  explicit ProgramSummary(bool details) : details_(details) {}

  void tell(const ProgramOutcome& outcome);
  void tell(const Finding& finding) const;

 private:
  void say(Tone tone, const std::string& text) const;
  void tell_kernels(const ProgramOutcome& outcome) const;

  bool details_;
  Style style_ = Style::of(stderr);
  std::set<std::string> told_;
};

}  // namespace lanewise::cli
