#include "report/text/junit.hpp"

#include <algorithm>
#include <map>

#include "report/text/escape.hpp"
#include "report/text/findings.hpp"

namespace lanewise {
namespace {

struct TestCase {
  std::string name;
  std::string outcome;  // "failure", "error", "skipped", or empty for a pass
  Lines lines;          // the first is the message
};

bool has_new(std::span<const Finding> findings) {
  return !std::ranges::all_of(findings, &Finding::is_known);
}

TestCase status_case(const Result& result, Requirements required) {
  TestCase test{.lines = describe_findings(result.findings)};
  const bool is_mismatch =
      result.status == Status::mismatch && (result.findings.empty() || has_new(result.findings));
  const bool was_simulated = !result.pair.empty() && result.simulated;
  if (is_mismatch) test.outcome = "failure";
  if (result.status == Status::skipped && !was_simulated) test.outcome = "skipped";
  if (result.status == Status::error) test.outcome = "error";
  if (result.status != Status::mismatch) {
    test.lines.insert(test.lines.begin(),
                      {result.ran() ? std::string(to_string(result.status)) : result.reason});
  }
  if (result.simulated) {
    const SimulatedVerdict& verdict = *result.simulated;
    Lines lines = describe_simulated(verdict, result.findings);
    const bool is_the_failure =
        verdict.status == Status::mismatch && has_new(verdict.findings) && !is_mismatch;
    if (is_the_failure) test.outcome = "failure";
    lines.insert(
        lines.begin(),
        {is_the_failure ? "simulated: " + describe_findings(verdict.findings).front().text
                        : fmt::format("simulated verdict: {}", to_string(verdict.status))});
    test.lines.insert(is_the_failure ? test.lines.begin() : test.lines.end(), lines.begin(),
                      lines.end());
  }
  if (const auto unmet = shortfall(result, required)) {
    test.outcome = "error";
    test.lines.insert(test.lines.begin(), {"it " + *unmet});
  }
  return test;
}

TestCase portability_case(const Portability& verdict) {
  TestCase test{" portability", verdict.portable ? "" : "skipped", describe_portability(verdict)};
  if (verdict.findings.empty()) test.lines.insert(test.lines.begin(), portability_word(verdict));
  if (verdict.error_code != ExitCode::passed) test.outcome = "error";
  if (has_new(verdict.findings)) test.outcome = "failure";
  return test;
}

std::string element_of(const Result& result, const TestCase& test) {
  std::string text;
  for (const Lines& lines : {test.lines, describe_follow_up(result)}) {
    for (const Table::Cell& line : lines) text += xml_escaped(line.text) + '\n';
  }
  const std::string& first = test.lines.front().text;
  const std::string params = result.params.empty() ? "" : " " + to_string(result.params);
  const std::string body = test.outcome.empty()
                               ? fmt::format("<system-out>{}</system-out>", text)
                               : fmt::format("<{0} message=\"{1}\">{2}</{0}>", test.outcome,
                                             xml_escaped(first.substr(0, first.find('\n'))), text);
  return fmt::format("  <testcase classname=\"{}\" name=\"{}\">\n   {}\n  </testcase>\n",
                     xml_escaped(result.exercise), xml_escaped(result.what() + params + test.name),
                     body);
}

}  // namespace

std::string junit_xml(const Report& report, Requirements required) {
  std::string elements;
  std::size_t tests = 0;
  std::map<std::string, std::size_t> outcomes;
  const auto add = [&](const Result& result, const TestCase& test) {
    elements += element_of(result, test);
    ++tests;
    ++outcomes[test.outcome];
  };
  for (const Result& result : report.results) {
    add(result, status_case(result, required));
    if (result.portability) add(result, portability_case(*result.portability));
    if (!result.save_error.empty()) add(result, {" save", "error", {{result.save_error}}});
  }
  if (report.interrupted) {
    add({.exercise = "lanewise", .variant = "interrupted"},
        {"", "error", {{"the run was interrupted, and the cases that were left did not run"}}});
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      " <testsuite name=\"lanewise on {}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" "
      "skipped=\"{}\">\n{} </testsuite>\n</testsuites>\n",
      xml_escaped(report.system.planning_device().name), tests, outcomes["failure"],
      outcomes["error"], outcomes["skipped"], elements);
}

}  // namespace lanewise
