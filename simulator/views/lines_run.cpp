#include "simulator/views/lines_run.hpp"

namespace lanewise::sim {

bool LinesRun::add(std::span<const u8> entered) {
  entered_.resize(std::max(entered_.size(), entered.size()));
  u8 any_new = 0;
  for (std::size_t pc = 0; pc < entered.size(); ++pc) {
    any_new |= static_cast<u8>(entered[pc] > entered_[pc]);
    entered_[pc] |= entered[pc];
  }
  return any_new != 0;
}

LineCoverage LinesRun::of(const Program& program) const {
  constexpr std::size_t kLongestSource = 256 << 10;
  LineCoverage files(program.files.size());
  for (const LineMark& mark : program.marks) {
    const Place& place = program.places[mark.place];
    files.at(place.file).parts[{place.line, place.part, mark.is_jump}] |=
        mark.pc < entered_.size() && entered_[mark.pc] != 0;
  }
  for (std::size_t f = 0; f < files.size(); ++f) {
    files[f].file = program.files[f].name;
    if (program.files[f].text.size() <= kLongestSource) files[f].source = program.files[f].text;
  }
  std::erase_if(files, [](const FileCoverage& file) { return file.parts.empty(); });
  return files;
}

}  // namespace lanewise::sim
