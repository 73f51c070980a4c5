#pragma once

// What a result says beside its findings. Decisions rest on the kinds; the texts are for people.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"

namespace lanewise {

enum class NoteKind {
  remark,
  // Idioms that real code leans on, and that the memory model does not bless.
  equal_writes,
  cas_seed,           // a plain read that only seeds a compare-and-swap loop
  last_block_read,    // after the writers' fence and an atomic, with no fence of its own
  barrier_in_branch,  // that other threads go round before they end
  host_read,          // after a wait, with no barrier to HOST_READ
  // About the run.
  stopped_early,  // The simulator had findings, and then met what it cannot run.
  driver_fault,
  no_reference,
  side_did_not_run,
};

// It changes no verdict.
struct Note {
  NoteKind kind = NoteKind::remark;
  std::string text;

  bool operator==(const Note&) const = default;
};

enum class GapKind {
  not_covered,  // No compiler, device or simulator here can take it.
  over_budget,
  timed_out,
  undecided,
  nothing_stored,  // or, of a program, nothing launched
  no_values,       // A sample of blocks left no output element to judge.
  empty,           // No output has an element.
};

// Something that was asked for, and was not examined or not decided.
struct Gap {
  GapKind kind = GapKind::not_covered;
  std::string text;

  bool operator==(const Gap&) const = default;
};

std::string_view to_string(NoteKind kind);
std::string_view to_string(GapKind kind);

inline Note remark(std::string text) { return {NoteKind::remark, std::move(text)}; }
inline bool is_idiom(const Note& note) {
  return note.kind >= NoteKind::equal_writes && note.kind <= NoteKind::host_read;
}

// What is left open by a run that ended so.
Gap gap_of(const Error& cause);

std::vector<std::string> texts_of(std::span<const Note> notes);
std::vector<std::string> texts_of(std::span<const Gap> gaps);

}  // namespace lanewise
