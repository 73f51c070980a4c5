#include "cli/commands.hpp"
#include "common/io/files.hpp"
#include "common/result/results_file.hpp"
#include "report/text/changes.hpp"

namespace lanewise::cli {

ExitCode compare(const CompareOptions& options) {
  const ResultsFile before = read_results(options.before);
  const ResultsFile after = read_results(options.after);
  const Comparison comparison =
      compare_runs(before.report, after.report, options.threshold_percent / 100);
  write_standard_output(describe_comparison(comparison, Style::of(stdout)));
  return comparison.has_regressed() ? ExitCode::mismatch : ExitCode::passed;
}

}  // namespace lanewise::cli
