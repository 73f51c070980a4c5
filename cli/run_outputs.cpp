#include "cli/run_outputs.hpp"

#include "common/io/files.hpp"
#include "common/io/outputs.hpp"
#include "common/result/json.hpp"
#include "report/text/coverage.hpp"
#include "report/text/junit.hpp"
#include "report/text/summary.hpp"

namespace lanewise::cli {

void RunOutputs::require_writable(std::span<const Case> cases) const {
  require_distinct_outputs(
      {{"--json", options_.json}, {"--junit", options_.junit}, {"--coverage", options_.coverage}});
  for (const Case& request : cases) {
    if (!request.save_to) continue;
    lanewise::require_writable(std::filesystem::path(*request.save_to) / request.name() /
                               "buffer.npy");
  }
}

void RunOutputs::print(const std::string& text) {
  if (!can_print_ || options_.json == "-" || options_.junit == "-" || options_.coverage == "-")
    return;
  can_print_ = false;
  attempt([&] {
    write_standard_output(text);
    can_print_ = true;
  });
}

ExitCode RunOutputs::finish(const Report& report) {
  const Style style = Style::of(stdout);
  if (options_.details) print(describe_kernels(report, style));
  print(describe_results(report, style));
  for (const Result& result : report.results) {
    if (const auto unmet = shortfall(result, options_.required)) {
      print(style.paragraph(Tone::bad, label(result, report.results) + " " + *unmet, 0));
    }
  }
  if (options_.json) attempt([&] { write_report(*options_.json, report); });
  if (options_.junit) {
    attempt(
        [&] { write_output("--junit", *options_.junit, junit_xml(report, options_.required)); });
  }
  if (options_.coverage)
    attempt([&] { write_output("--coverage", *options_.coverage, lcov_tracefile(report)); });
  return std::max(code_, exit_code(report, options_.required));
}

void RunOutputs::attempt(const std::function<void()>& write) {
  try {
    write();
  } catch (const Error& error) {
    complain(error.what());
    code_ = std::max(code_, error.code());
  }
}

}  // namespace lanewise::cli
