#include "course/grade/grade.hpp"

#include <algorithm>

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
    case FindingKind::too_costly: return "costs too much";
  }
  return {};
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
Grade left_by(const Gap& gap) {
  if (gap.kind != GapKind::timed_out && gap.kind != GapKind::over_budget)
    return {.mark = Mark::undecided,
            .reason = "the simulator cannot tell: " + first_error(gap.text),
            .summary = "the simulator cannot tell"};
  // A timeout's advice is for someone who chooses the size.
  return failed_as(kDoesNotFinish,
                   gap.kind == GapKind::timed_out ? split(gap.text, ';').front() : gap.text);
}

Grade failed_to_build(const std::string& message) {
  return {.mark = Mark::fail,
          .reason = first_error(message),
          .summary = "it does not compile, or does not fit its launch",
          .log = message};
}

// A student is to learn the rule, which only the idiom's users may bend.
std::optional<Grade> failed_by_a_barrier(std::span<const Note> notes) {
  const auto note = std::ranges::find(notes, NoteKind::barrier_in_branch, &Note::kind);
  if (note == notes.end()) return std::nullopt;
  return failed_as(in_plain_words(FindingKind::divergent_barrier), note->text);
}

}  // namespace

Grade failed_as(std::string_view summary, const std::string& detail) {
  return {.mark = Mark::fail,
          .reason = fmt::format("{}: {}", summary, detail),
          .summary = std::string(summary)};
}

// One with a source line says most, and a wrong result more than its cost.
Grade failed_by(std::vector<Finding> findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair(finding.kind == FindingKind::too_costly, !finding.was_detected());
  });
  const Finding& first = findings.front();
  const bool never_ends = first.kind == FindingKind::schedule_dependent && first.was_detected();
  Grade grade =
      failed_as(never_ends ? "does not finish" : in_plain_words(first.kind), first.message);
  grade.findings = std::move(findings);
  return grade;
}

std::string_view to_string(Mark mark) {
  return mark == Mark::pass ? "pass" : mark == Mark::fail ? "fail" : "undecided";
}

Grade grade_of(const Error& cause) {
  if (cause.code() == ExitCode::bad_input) return failed_to_build(cause.what());
  return left_by(gap_of(cause));
}

Grade grade_of(const Result& result) {
  if (result.error_code == ExitCode::bad_input && result.status == Status::error)
    return failed_to_build(result.reason);
  if (!result.findings.empty()) return failed_by(result.findings);
  if (auto failed = failed_by_a_barrier(result.notes)) return *std::move(failed);
  const auto gap = std::ranges::find_if(
      result.gaps, [](const Gap& each) { return each.kind != GapKind::empty; });
  if (gap != result.gaps.end()) return left_by(*gap);
  return result.ran() ? Grade{} : left_by({.text = result.reason});
}

Grade grade_of(const Portability& verdict, std::span<const u32> widths) {
  if (!verdict.findings.empty()) return failed_by(verdict.findings);
  if (!verdict.gaps.empty()) return left_by(verdict.gaps.front());
  if (std::ranges::includes(verdict.widths, widths)) return {};
  // The first only lists the widths that did not run.
  return left_by({.text = join(std::span(verdict.not_covered).subspan(1), "; ")});
}

}  // namespace lanewise
