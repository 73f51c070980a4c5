#include "course/lessons/lesson.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"
#include "course/lessons/puzzle.hpp"

namespace lanewise {
namespace {

// From its heading to the next.
std::string_view section(const std::string& name) {
  const std::string_view page = embedded_text("docs/lessons.md");
  const std::string heading = fmt::format("\n### {}\n", name);
  const std::size_t found = page.find(heading);
  if (found == std::string_view::npos) {
    throw InputError("docs/lessons.md has no section '{}'; write one and build again", name);
  }
  const std::size_t begin = found + heading.size();
  return page.substr(begin, page.find("\n#", begin) - begin);
}

// The paragraphs that open with a lead are the later parts, and an indented line is the command.
Lesson parse(std::string_view text) {
  Lesson lesson;
  std::string* part = &lesson.teaches;
  for (std::string line : split(text, '\n')) {
    if (line.starts_with("    ")) part = &lesson.command;
    for (const auto& [lead, led] :
         {std::pair<std::string_view, std::string*>{"**What differs.**", &lesson.differs},
          {"**Where it shows.**", &lesson.shows_on}}) {
      if (!line.starts_with(lead)) continue;
      part = led;
      line.erase(0, lead.size());
    }
    if (!line.empty()) part->append(part->empty() ? "" : " ").append(trimmed(line));
  }
  return lesson;
}

// The family's text, and what the table of operations says of this one.
Lesson operation_lesson(const Exercise& exercise) {
  Lesson lesson = parse(section("op-*"));
  std::vector<std::string> forms;
  forms.reserve(exercise.variants.size());
  for (const Variant& variant : exercise.variants) {
    forms.push_back(fmt::format("`{}` ({})", variant.about.at("glsl"), variant.name));
  }
  const auto& about = exercise.variants.front().about;
  lesson.teaches = fmt::format("CUDA's `{}` is {} in GLSL. {}", about.at("cuda"),
                               join(forms, " or "), lesson.teaches);
  lesson.differs = trimmed(about.at("meaning") + " " + lesson.differs);
  lesson.command = fmt::format("lanewise run {}", exercise.name);
  return lesson;
}

}  // namespace

std::string Lesson::profile() const {
  const std::vector<std::string> words = split(command, ' ');
  const auto flag = std::find(words.begin(), words.end() - 1, "--profile");
  return flag == words.end() - 1 ? "" : flag[1];
}

Lesson lesson_of(const Exercise& exercise) {
  if (exercise.family == Family::puzzle) {
    const PuzzleText text = text_of_puzzle(exercise);
    return {.teaches = join(text.task, " "),
            .differs = text.differs,
            .command = "lanewise check " + exercise.name};
  }
  if (exercise.family == Family::operation) return operation_lesson(exercise);
  Lesson lesson = parse(section(exercise.name));
  if (!lesson.command.empty()) return lesson;
  lesson.command =
      exercise.family == Family::lesson
          ? fmt::format("lanewise check {} --portability --profile desktop", exercise.name)
          : "lanewise run " + exercise.name;
  return lesson;
}

}  // namespace lanewise
