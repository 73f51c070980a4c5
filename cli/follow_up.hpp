#pragma once

#include <optional>

#include "cli/commands.hpp"
#include "common/portability/judge.hpp"

namespace lanewise::cli {

// What follows a case's first result: its portability, and for a failure the
// smallest size and a command that replays it.
class FollowUp {
 public:
  FollowUp(const RunOptions& options, Worker& worker, u32 subgroup_size);

  // Fills in `result` step by step, so that Ctrl-C keeps what is known.
  void complete(const Case& request, Result& result);

 private:
  [[nodiscard]] std::string replay_command(const Case& request, bool portability) const;

  const RunOptions& options_;
  Worker& worker_;
  u32 subgroup_size_;
  std::optional<PortabilityJudge> judge_;
};

}  // namespace lanewise::cli
