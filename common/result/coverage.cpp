#include "common/result/coverage.hpp"

#include <algorithm>

namespace lanewise {

std::map<u32, LineState> FileCoverage::lines() const {
  std::map<u32, LineTally> acting;
  std::map<u32, LineState> states;
  for (const auto& [part, ran] : parts) {
    LineState& state = states.try_emplace(part.line, LineState::never_ran).first->second;
    if (ran) state = LineState::ran;
    if (part.is_jump) continue;
    ++acting[part.line].lines;
    acting[part.line].ran += ran ? 1 : 0;
  }
  for (const auto& [line, count] : acting) {
    if (count.ran < count.lines)
      states[line] = count.ran == 0 ? LineState::never_ran : LineState::partly_ran;
  }
  return states;
}

void merge_lines(LineCoverage& into, const LineCoverage& more) {
  for (const FileCoverage& theirs : more) {
    const auto own = std::ranges::find(into, theirs.file, &FileCoverage::file);
    if (own == into.end()) {
      into.push_back(theirs);
      continue;
    }
    if (own->source.empty()) own->source = theirs.source;
    for (const auto& [part, ran] : theirs.parts) own->parts[part] |= ran;
  }
}

LineTally tally_lines(std::span<const FileCoverage> files) {
  LineTally tally;
  for (const FileCoverage& file : files) {
    for (const auto& [line, state] : file.lines()) {
      ++tally.lines;
      tally.ran += state == LineState::ran ? 1 : 0;
    }
  }
  return tally;
}

}  // namespace lanewise
