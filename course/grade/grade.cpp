#include "course/grade/grade.hpp"

#include <algorithm>
#include <functional>

#include "common/text.hpp"

namespace lanewise {
namespace {

std::string_view in_plain_words(FindingKind kind) {
  switch (kind) {
    case FindingKind::differs: return "wrong result";
    case FindingKind::unwritten: return "output not written";
    case FindingKind::out_of_bounds: return "access out of bounds";
    case FindingKind::input_modified: return "input overwritten";
    case FindingKind::over_limit: return "more than some GPUs allow";
    case FindingKind::race: return "race between threads";
    case FindingKind::uninitialized: return "value used before it is set";
    case FindingKind::undefined: return "undefined value";
    case FindingKind::divergent_barrier: return "barrier that some threads miss";
    case FindingKind::width_dependent: return "depends on the number of lanes";
    case FindingKind::lane_dependent: return "depends on which thread has which lane";
    case FindingKind::nondeterministic:
    case FindingKind::schedule_dependent: return "depends on the order of the threads";
    case FindingKind::precision_dependent: return "depends on how a GPU rounds";
    case FindingKind::assertion: return "assertion failed";
    case FindingKind::invalid_call: return "call that is refused";
  }
  return {};
}

// One with a source line says most.
Grade failed_by(std::vector<Finding> findings) {
  std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&Finding::was_detected));
  const Finding& first = findings.front();
  const bool never_ends = first.kind == FindingKind::schedule_dependent && first.was_detected();
  std::string reason = fmt::format(
      "{}: {}", never_ends ? "does not finish" : in_plain_words(first.kind), first.message);
  return {Mark::fail, std::move(reason), std::move(findings)};
}

// A compiler's log is cut down to its first error.
std::string first_error(const std::string& message) {
  const std::vector<std::string> lines = split(message, '\n');
  const auto error = std::find_if(lines.begin() + 1, lines.end(), [](const std::string& line) {
    return line.find("error") != std::string::npos;
  });
  return error == lines.end() ? lines.front()
                              : fmt::format("{} {}", lines.front(), trimmed(*error));
}

// The solution has finished in the same time and budget, so one that does not is at fault.
std::optional<Grade> as_endless(const std::string& message) {
  const bool is_late = message.starts_with("timed out");
  if (!is_late && message.find(OverBudget(1).what()) == std::string::npos) return std::nullopt;
  return Grade{Mark::fail, "does not finish, and may loop forever: " +
                               (is_late ? message.substr(0, message.find(" s") + 2) : message)};
}

Grade undecided_by(const std::string& gap) {
  return as_endless(gap).value_or(
      Grade{Mark::undecided, "the simulator cannot tell: " + first_error(gap)});
}

}  // namespace

std::string_view to_string(Mark mark) {
  return mark == Mark::pass ? "pass" : mark == Mark::fail ? "fail" : "undecided";
}

Grade grade_of(const Error& cause) {
  if (cause.code() == ExitCode::bad_input) return {Mark::fail, first_error(cause.what())};
  return undecided_by(cause.what());
}

Grade grade_of(const Result& result) {
  if (result.status == Status::error) return grade_of(Error(result.error_code, result.reason));
  if (!result.findings.empty()) return failed_by(result.findings);
  if (result.status == Status::skipped) return undecided_by(result.reason);
  if (!result.gaps.empty()) return undecided_by(result.gaps.front().text);
  return {};
}

Grade grade_of(const Portability& verdict, std::span<const u32> widths) {
  if (!verdict.findings.empty()) return failed_by(verdict.findings);
  if (verdict.gaps.empty() && std::ranges::includes(verdict.widths, widths)) return {};
  // The first gap only lists the widths that did not run.
  return undecided_by(join(std::span(verdict.not_covered).subspan(1), "; "));
}

}  // namespace lanewise
