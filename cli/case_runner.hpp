#pragma once

#include "cli/commands.hpp"
#include "common/result/baseline.hpp"
#include "verify/portability/judge.hpp"

namespace lanewise::cli {

// Takes a case through all that the options ask for: its device, the simulator, its portability,
// the search, and for a failure the smallest size and a command that replays it.
class CaseRunner {
 public:
  CaseRunner(const RunOptions& options, Worker& worker, const System& system,
             KnownFindings known = KnownFindings(Report{}));

  // Adds the result as soon as there is one, and then fills it in, so that Ctrl-C keeps what is
  // known. The `sharers` are the cases of its pair, which divide the search among them.
  void run(Case request, std::vector<Result>& results, u64 sharers = 1);

 private:
  Variations simulate_variations(const Case& request);
  [[nodiscard]] std::optional<Result> withheld(const Case& request,
                                               const Variations& simulated) const;
  [[nodiscard]] bool wants_simulated_verdict(const Case& request, const Result& result) const;
  void add_simulated_verdict(const Case& request, Result& result);
  void add_portability(const Case& request, Variations simulated, Result& result);
  [[nodiscard]] bool wants_search(const Case& request, const Result& result) const;
  void add_replay(const Case& request, Result& result);
  [[nodiscard]] std::string replay_command(const Case& request, bool portability) const;

  const RunOptions& options_;
  Worker::Seconds timeout_;
  Worker& worker_;
  const System& system_;
  KnownFindings known_;
  std::optional<PortabilityJudge> judge_;
};

}  // namespace lanewise::cli
