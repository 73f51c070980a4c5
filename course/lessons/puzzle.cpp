#include "course/lessons/puzzle.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "course/lessons/blanks.hpp"
#include "course/lessons/small_case.hpp"

namespace lanewise {
namespace {

std::string file_of_puzzle(const Exercise& puzzle, std::string_view extension) {
  return puzzle.name.substr(puzzle.name.find('-') + 1).append(extension);
}

std::string_view embedded_part(const Exercise& puzzle, std::string_view extension) {
  return embedded_text("course/puzzles/" + file_of_puzzle(puzzle, extension));
}

std::string limits_in_words(const Costs& limits) {
  // Each is what comes before the count, and what is counted.
  constexpr std::array<std::pair<const char*, const char*>, kCostNames.size()> kWords{
      {{"a thread may read buffers", "time"},
       {"a thread may write to buffers", "time"},
       {"a thread may read shared memory", "time"},
       {"a thread may write to shared memory", "time"},
       {"a thread may wait at", "barrier"},
       {"the buffers may get", "atomic"},
       {"all loads and stores may touch", "sector"},
       {"there may be", "bank conflict"}}};
  std::vector<std::string> parts;
  for (std::size_t cost = 0; cost < kCostNames.size(); ++cost) {
    const auto most = limits.find(kCostNames[cost]);
    if (most != limits.end())
      parts.push_back(
          fmt::format("{} {}", kWords[cost].first, plural(most->second, kWords[cost].second)));
  }
  return "At most, " + join(parts, "; ") + '.';
}

}  // namespace

PuzzleText text_of_puzzle(const Exercise& puzzle) {
  PuzzleText text{
      .limits = limits_in_words(small_plan(puzzle.variants.front(), nominal_device()).limits)};
  std::string* part = nullptr;
  for (std::string line : split(trimmed(embedded_part(puzzle, ".md")), '\n')) {
    const bool is_in_picture = line.empty() ? !text.picture.empty() : line.starts_with("    ");
    if (is_in_picture && text.differs.empty())
      text.picture.push_back(line.empty() ? "" : line.substr(4));
    if (line.empty()) part = nullptr;
    if (line.empty() || is_in_picture) continue;
    for (const auto& [lead, led] :
         {std::pair<std::string_view, std::string*>{"**What differs.** ", &text.differs},
          {"**Hint.** ", &text.hint}}) {
      if (!line.starts_with(lead)) continue;
      part = led;
      line.erase(0, lead.size());
    }
    if (part == nullptr) part = &text.task.emplace_back();
    part->append(part->empty() ? "" : " ").append(line);
  }
  text.picture.pop_back();
  return text;
}

Source blank_source(const Exercise& puzzle, Api api) {
  const char* extension = api == Api::cuda ? ".cu" : ".comp";
  return {file_of_puzzle(puzzle, extension),
          without_solution(puzzle.name, embedded_part(puzzle, extension))};
}

const Exercise* puzzle_after(const Exercise& puzzle) {
  const Exercise* next = &puzzle + 1;
  return next != catalog().data() + catalog().size() && next->family == Family::puzzle ? next
                                                                                       : nullptr;
}

std::string puzzle_page(const Exercise& puzzle) {
  std::string page(embedded_part(puzzle, ".md"));
  constexpr std::string_view kLead = "**What differs.**";
  page.replace(page.find(kLead), kLead.size(), text_of_puzzle(puzzle).limits + "\n\n**In GLSL.**");
  return fmt::format("# {}: {}\n\n{}", puzzle.name, puzzle.summary, page);
}

}  // namespace lanewise
