#include "common/result/note.hpp"

#include <algorithm>

namespace lanewise {
namespace {

template <class Said>
std::vector<std::string> each_text(std::span<const Said> all) {
  std::vector<std::string> texts(all.size());
  std::ranges::transform(all, texts.begin(), &Said::text);
  return texts;
}

}  // namespace

std::string_view to_string(NoteKind kind) {
  switch (kind) {
    case NoteKind::remark: return "remark";
    case NoteKind::equal_writes: return "equal-writes";
    case NoteKind::cas_seed: return "cas-seed";
    case NoteKind::last_block_read: return "last-block-read";
    case NoteKind::barrier_in_branch: return "barrier-in-branch";
    case NoteKind::host_read: return "host-read";
    case NoteKind::stopped_early: return "stopped-early";
    case NoteKind::driver_fault: return "driver-fault";
    case NoteKind::no_reference: return "no-reference";
    case NoteKind::side_did_not_run: return "side-did-not-run";
  }
  return {};
}

std::string_view to_string(GapKind kind) {
  switch (kind) {
    case GapKind::not_covered: return "not-covered";
    case GapKind::over_budget: return "over-budget";
    case GapKind::timed_out: return "timed-out";
    case GapKind::undecided: return "undecided";
    case GapKind::nothing_stored: return "nothing-stored";
    case GapKind::no_values: return "no-values";
    case GapKind::empty: return "empty";
  }
  return {};
}

Gap gap_of(const Error& cause) {
  if (dynamic_cast<const OverBudget*>(&cause) != nullptr)
    return {GapKind::over_budget, cause.what()};
  if (dynamic_cast<const TimedOut*>(&cause) != nullptr) return {GapKind::timed_out, cause.what()};
  return {GapKind::not_covered, cause.what()};
}

std::vector<std::string> texts_of(std::span<const Note> notes) { return each_text(notes); }
std::vector<std::string> texts_of(std::span<const Gap> gaps) { return each_text(gaps); }

}  // namespace lanewise
