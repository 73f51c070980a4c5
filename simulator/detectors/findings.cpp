#include "simulator/detectors/findings.hpp"

#include <fmt/format.h>

namespace lanewise::sim {
namespace {

std::string line_key(const Actor& actor) {
  const Program& program = *actor.grid->program;
  const Place& place = place_of(program, actor.pc);
  const std::string& file = program.files.at(place.file).name;
  return place.line != 0 ? fmt::format("{}:{}", file, place.line)
                         : fmt::format("{} {}@{}", file, program.name, actor.pc);
}

std::string lines_key(const Actor& first, const Actor& second) {
  const std::string one = line_key(first);
  const std::string other = line_key(second);
  return std::min(one, other) + ' ' + std::max(one, other);
}

auto site_of(const Actor& actor) { return std::pair(actor.grid->program.get(), actor.pc); }

}  // namespace

Findings::Fault& Findings::fault_at(FindingKind kind, const Actor& first, const Actor& second) {
  const auto [known, is_new] =
      by_instructions_.try_emplace({kind, site_of(first), site_of(second)});
  if (is_new) {
    const std::string lines = lines_key(first, second);
    known->second = by_lines_.try_emplace({kind, lines}, faults_.size()).first->second;
    if (known->second == faults_.size())
      faults_.push_back({lines, {.kind = kind, .count = 0}, "", line_key(first)});
  }
  return faults_[known->second];
}

void Findings::add(FindingKind kind, const Actor& first, const Actor& second,
                   const Describe& describe) {
  Finding& finding = fault_at(kind, first, second).finding;
  if (finding.count++ == 0) describe(finding);
}

void Findings::add_race(const Race& race, const Describe& describe) {
  Fault& fault = fault_at(FindingKind::race, race.first, race.second);
  const int rank = (race.spans_subgroups ? 2 : 0) + (race.reader == &race.second ? 1 : 0);
  if (fault.finding.count++ > 0 && rank <= fault.rank) return;
  describe(fault.finding = {.kind = FindingKind::race, .count = fault.finding.count});
  fault.rank = rank;
  if (race.reader != nullptr) fault.reading_line = line_key(*race.reader);
}

void Findings::note(NoteKind kind, const Actor& first, const Actor& second,
                    const std::function<std::string()>& describe) {
  if (!noted_.emplace(kind, site_of(first), site_of(second)).second) return;
  const std::string lines = lines_key(first, second);
  const auto is_same = [&](const auto& known) {
    return known.first == lines && known.second.kind == kind;
  };
  if (std::ranges::none_of(notes_, is_same)) notes_.push_back({lines, {kind, describe()}});
}

std::vector<Finding> Findings::merge(const Findings& other) {
  const std::size_t known_before = faults_.size();
  for (const Fault& theirs : other.faults_) {
    const auto [place, is_new] =
        by_lines_.try_emplace({theirs.finding.kind, theirs.lines}, faults_.size());
    if (is_new) {
      faults_.push_back(theirs);
      continue;
    }
    Fault& own = faults_[place->second];
    const u64 count = own.finding.count + theirs.finding.count;
    if (theirs.rank > own.rank) own = theirs;
    own.finding.count = count;
  }
  for (const auto& theirs : other.notes_) {
    const auto is_same = [&](const auto& own) {
      return own.first == theirs.first && own.second.kind == theirs.second.kind;
    };
    if (std::ranges::none_of(notes_, is_same)) notes_.push_back(theirs);
  }
  std::vector<Finding> added;
  for (const Fault& fault : std::span(faults_).subspan(known_before)) {
    if (!follows_from_a_race(fault)) added.push_back(fault.finding);
  }
  return added;
}

bool Findings::follows_from_a_race(const Fault& fault) const {
  return fault.finding.kind == FindingKind::uninitialized &&
         std::ranges::count(faults_, fault.first_line, &Fault::reading_line) > 0;
}

std::vector<Finding> Findings::all() const {
  std::vector<Finding> kept;
  for (const Fault& fault : faults_) {
    if (!follows_from_a_race(fault)) kept.push_back(fault.finding);
  }
  return kept;
}

std::vector<Note> Findings::notes() const {
  std::vector<Note> all;
  all.reserve(notes_.size());
  for (const auto& [lines, note] : notes_) all.push_back(note);
  return all;
}

}  // namespace lanewise::sim
