#pragma once

#include "cli/commands.hpp"
#include "common/result/baseline.hpp"
#include "common/worker/worker.hpp"

namespace lanewise::cli {

// The search's part of `check`. Its arguments must outlive it.
struct Searching {
  const RunOptions& options;
  Worker& worker;
  const KnownFindings& known;

  // For a pair's case that has passed, and is one of `sharers`. A failure is added to the
  // simulator's verdict, with its inputs saved and a command that replays it.
  void add_to(Result& result, Case request, u64 sharers) const;
};

}  // namespace lanewise::cli
