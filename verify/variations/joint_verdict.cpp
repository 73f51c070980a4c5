#include "verify/variations/joint_verdict.hpp"

#include <algorithm>

namespace lanewise {
namespace {

// Whether each side that was simulated has also run on a GPU, and been compared with something.
bool a_gpu_has_compared(const Case& request, const System& system, const Result& result) {
  const bool has_passed = result.status == Status::identical ||
                          result.status == Status::equivalent || result.status == Status::one_sided;
  return has_passed && std::ranges::all_of(kApis, [&](Api api) {
           return !request.sides[api] || (result.sides[api] && !system.devices[api]->is_cpu());
         });
}

// The simulator's floats are a guess at what the GPU has shown.
void leave_values_to_the_gpu(SimulatedVerdict& verdict) {
  const auto is_difference = [](const Finding& finding) {
    return finding.kind == FindingKind::differs;
  };
  const bool had_findings = std::erase_if(verdict.findings, is_difference) > 0;
  if (verdict.status != Status::undecided && !(had_findings && verdict.findings.empty())) return;
  if (std::ranges::count(verdict.gaps, GapKind::nothing_stored, &Gap::kind) > 0) return;
  verdict.status = Status::unchecked;
  verdict.reason.clear();
}

}  // namespace

void join_verdicts(Result answer, const Case& request, const System& system, Result& result) {
  if (!result.kernel_check) result.kernel_check = std::move(answer.kernel_check);
  if (!answer.simulated) return;
  SimulatedVerdict& verdict = result.simulated.emplace(*std::move(answer.simulated));
  result.coverage = answer.coverage;
  const bool was_compared =
      verdict.status != Status::unchecked && verdict.status != Status::skipped;
  std::erase_if(result.notes, [&](const Note& note) {
    return note.kind == NoteKind::no_reference && was_compared && !request.pair.empty();
  });
  std::erase_if(verdict.notes,
                [&](const Note& note) { return std::ranges::count(result.notes, note) > 0; });

  // The simulator stands in for a device that cannot take a pair.
  if (!request.pair.empty() && result.status != Status::error) result.gaps.clear();
  const bool is_settled = a_gpu_has_compared(request, system, result);
  const bool agrees_alone = result.status == Status::one_sided && !request.sides.cuda;
  if (is_settled) leave_values_to_the_gpu(verdict);
  for (const Gap& gap : verdict.gaps) {
    const bool is_of_the_case = gap.kind == GapKind::nothing_stored || gap.kind == GapKind::empty;
    const bool is_of_values = gap.kind == GapKind::undecided || gap.kind == GapKind::no_values;
    if (is_of_the_case || !(is_settled || (is_of_values && agrees_alone)))
      result.gaps.push_back(gap);
  }

  std::ranges::move(answer.gaps, std::back_inserter(result.gaps));
  std::ranges::move(answer.notes, std::back_inserter(result.notes));
  if (answer.findings.empty()) return;
  result.status = Status::mismatch;
  result.findings = std::move(answer.findings);
}

void excuse_empty_cases(std::span<Result> results) {
  const auto is_empty = [](const Result& result) {
    return std::ranges::count(result.gaps, GapKind::empty, &Gap::kind) > 0;
  };
  std::set<std::string> with_work;
  for (const Result& result : results) {
    if (!is_empty(result)) with_work.insert(result.pair);
  }
  for (Result& result : results) {
    if (!is_empty(result) || !with_work.contains(result.pair)) continue;
    std::erase_if(result.gaps, [](const Gap& gap) { return gap.kind == GapKind::empty; });
    if (result.portability && !result.portability->portable) result.portability.reset();
  }
}

}  // namespace lanewise
