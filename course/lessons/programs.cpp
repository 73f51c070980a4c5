#include "course/lessons/programs.hpp"

#include <fmt/core.h>

#include "common/text.hpp"
#include "course/lessons/blanks.hpp"

namespace lanewise {
namespace {

// Without their slashes. The first is the title.
std::vector<std::string> opening_comment(const CourseProgram& program) {
  std::vector<std::string> lines;
  for (const std::string& line : split(program.source(program.files.front(), true).text, '\n')) {
    if (!line.starts_with("//")) break;
    if (line.size() > 2) lines.push_back(line.substr(3));
  }
  return lines;
}

}  // namespace

std::string CourseProgram::summary() const { return opening_comment(*this).front(); }

std::string CourseProgram::teaches() const {
  const std::vector<std::string> lines = opening_comment(*this);
  return join(std::span(lines).subspan(1), " ");
}

Source CourseProgram::source(const std::string& file, bool solved) const {
  const std::string_view text = embedded_text("course/programs/" + file);
  return {file, solved ? without_marks(text) : without_solution(file, text, false)};
}

std::string commands_to_simulate(std::span<const std::string> files, bool at_every_width) {
  std::vector<std::string> lines;
  std::string shaders;
  for (const std::filesystem::path file : files) {
    if (file.extension() != ".comp") continue;
    shaders += fmt::format("glslc -g {} {} -o {} && ", kGlslcTarget, shell_word(file),
                           shell_word(file.stem().string() + ".spv"));
  }
  for (const std::filesystem::path file : files) {
    if (file.extension() == ".cu") lines.push_back("lanewise simulate " + shell_word(file));
    if (file.extension() == ".cpp") {
      lines.push_back(fmt::format(
          "{0}c++ -std=c++20 {1} -lvulkan -o {2} && lanewise simulate {3}./{2}", shaders,
          shell_word(file), shell_word(file.stem()), at_every_width ? "--portability " : ""));
    }
  }
  return join(lines, "\n");
}

std::span<const CourseProgram> course_programs() {
  static const std::vector<CourseProgram> kAll{
      {"program-add-constant",
       {"add_constant.cu", "add_constant.cpp", "add_constant.comp", "gpu.hpp"}},
      {"program-invert", {"invert.cu"}},
      {"program-scale", {"scale.cu"}},
      {"program-block-order", {"block_order.cu"}},
      {"program-sum-atomic", {"sum_atomic.cu"}},
      {"program-sum-tree", {"sum_tree.cu"}},
      {"program-occupancy", {"occupancy.cu"}},
      {"program-dot-lock", {"dot_lock.cu"}},
      {"pitfall-forgotten-copy", {"forgotten_copy.cu"}},
      {"pitfall-stream-race", {"stream_race.cu"}},
      {"pitfall-pipeline-barrier",
       {"pipeline_barrier.cpp", "square.comp", "reverse.comp", "gpu.hpp"}}};
  return kAll;
}

std::optional<NamedProgram> program_named(std::string_view name) {
  for (const CourseProgram& program : course_programs()) {
    if (name == program.name || name == program.name + "/solution")
      return NamedProgram{&program, name != program.name};
  }
  return std::nullopt;
}

}  // namespace lanewise
