#include <algorithm>
#include <functional>

#include "cli/case_runner.hpp"
#include "cli/commands.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"
#include "common/worker/worker.hpp"
#include "course/lessons/baselines.hpp"
#include "course/lessons/copy_out.hpp"
#include "course/lessons/lesson.hpp"
#include "course/lessons/programs.hpp"
#include "course/lessons/puzzle.hpp"
#include "course/lessons/small_case.hpp"
#include "course/lessons/stored_runs.hpp"
#include "course/selection/planners.hpp"
#include "report/text/findings.hpp"
#include "report/text/side_by_side.hpp"
#include "report/text/summary.hpp"

namespace lanewise::cli {
namespace {

constexpr std::size_t kProseColumns = 100;
constexpr std::size_t kIndent = 2;

// Prose is wrapped in a pipe too, since it is read in a pager.
Style for_prose(Style style) {
  style.columns = std::min(style.columns == 0 ? 80 : style.columns, kProseColumns);
  return style;
}

std::string part(const std::string& heading, const std::string& text, const Style& style,
                 Tone tone = Tone::plain) {
  if (text.empty()) return "";
  return '\n' + style.paint(Tone::heading, heading) + '\n' +
         for_prose(style).paragraph(tone, text, kIndent);
}

// A lesson's kernel beside its naive port, and then that beside its repair.
std::string sources(const std::vector<NamedVariant>& chosen, const Style& style) {
  const Variant* variant = chosen.front().variant;
  const Listing first = listing_of(*variant);
  std::string text = '\n' + side_by_side(first.kernel, first.shader, style);
  if (variant->naive && chosen.size() > 1) {
    const Source repaired = listing_of(*chosen.back().variant).shader;
    text += '\n' + (fits_side_by_side(style) ? side_by_side(first.shader, repaired, style)
                                             : stacked(repaired, style));
  }
  if (chosen.front().exercise->family != Family::exercise) return text;
  const Listing launch = launch_of(*variant);
  return text + '\n' + side_by_side(launch.kernel, launch.shader, style);
}

std::string variants(const Exercise& exercise, const Variant& listed, const Style& style) {
  if (exercise.variants.size() < 2 || exercise.variants.front().naive) return "";
  Table table({{""}, {""}});
  for (const Variant& variant : exercise.variants) {
    table.add(
        {{{fmt::format("{} {}/{}", &variant == &listed ? '*' : ' ', exercise.name, variant.name)},
          {variant.summary}}});
  }
  return '\n' + style.paint(Tone::heading, "Variants (* is the one above)") + '\n' +
         table.render(style);
}

std::string describe_outcome(const Result& result, const Style& style) {
  std::string text =
      style.paragraph(Tone::plain,
                      fmt::format("{}: {}", trimmed(result.name() + ' ' + to_string(result.params)),
                                  verdict_of(result)),
                      kIndent);
  Lines lines{{result.reason, Tone::warning}};
  for (const std::string& line : result.picture) lines.push_back({line, Tone::command});
  if (result.picture.empty()) lines.push_back({format_facts(result.facts)});
  // One fault makes the point.
  std::vector<Finding> findings = result.findings;
  if (result.portability)
    std::ranges::copy(result.portability->findings, std::back_inserter(findings));
  std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&Finding::was_detected));
  findings.resize(std::min<std::size_t>(findings.size(), 1));
  std::ranges::move(describe_findings(findings, Tone::plain), std::back_inserter(lines));
  for (const auto& [line, tone] : lines)
    text += for_prose(style).paragraph(tone, line, 2 * kIndent);
  return text;
}

// Runs the variants that have something to show. A pitfall runs as other GPUs would run it too.
std::string on_the_simulator(std::vector<NamedVariant> chosen, const Lesson& lesson,
                             const Style& style) {
  const bool is_pitfall = chosen.front().exercise->family == Family::lesson;
  const Variant* listed = chosen.front().variant;
  std::erase_if(chosen, [&](const NamedVariant& named) {
    const bool has_facts = named.variant->facts && named.exercise->family == Family::exercise &&
                           !named.variant->timed_plan && named.variant == listed;
    return !named.variant->picture && !has_facts && lesson.profile().empty();
  });
  if (chosen.empty()) return "";
  RunOptions options{.device = {.device = std::string(kSimulator)}, .portability = is_pitfall};
  if (is_pitfall) options.profile = lesson.profile();
  try {
    Worker worker(options.device);
    const System system = worker.open();
    CaseRunner runner(options, worker, system);
    std::string text =
        '\n' + style.paragraph(
                   Tone::heading,
                   is_pitfall ? fmt::format("Simulated at 4 to 128 lanes, under the {} profile",
                                            options.profile)
                              : "Simulated at 32 lanes",
                   0);
    for (const auto& [exercise, variant] : chosen) {
      std::vector<Result> results;
      Case request{exercise->name, variant->name,
                   with(small_params(*variant, system.planning_device()), variant->picture_params)};
      request.planner = &planner_of(request);
      runner.run(request, results);
      text += describe_outcome(results.front(), style);
    }
    return text;
  } catch (const Error& cause) {
    return part("Nothing was run", cause.what(), style, Tone::warning);
  }
}

// "31× as slow as divergence/paths paths=1"
std::string against_baseline(const Exercise& exercise, const Result& result,
                             std::span<const Result> all) {
  const auto other = std::ranges::find_if(all, [&](const Result& candidate) {
    return &candidate != &result && is_baseline_in(exercise, candidate, result);
  });
  const std::string factor = other == all.end() ? "" : time_factor(result, *other);
  return factor.empty() ? "" : fmt::format("{} as {}", factor, label(*other, all));
}

// With its size, which is far larger than the simulator's.
std::string sized_label(const Result& result, std::span<const Result> all) {
  const std::string text = label(result, all);
  const Value* size = find(result.params, "n");
  return size == nullptr || text.find(" n=") != std::string::npos
             ? text
             : fmt::format("{} n={}", text, to_string(*size));
}

// Every variant's, since one time means little by itself.
std::string on_a_real_card(const Exercise& exercise, const Style& style) {
  const std::optional<Report> run = stored_run_of(exercise.name);
  if (!run) return "";
  const bool is_pitfall = exercise.family == Family::lesson;
  Table table({{""},
               {"verdict"},
               {"CUDA", Table::Align::right},
               {"Vulkan", Table::Align::right},
               {"in CUDA"}});
  for (const Result& result : run->results) {
    const auto time = [&](Api api) -> Table::Cell {
      return {result.median_us(api) && !is_pitfall ? format_time(*result.median_us(api)) : ""};
    };
    table.add({{{"  " + sized_label(result, run->results)},
                {verdict_of(result)},
                time(Api::cuda),
                time(Api::vulkan),
                {against_baseline(exercise, result, run->results)}}});
  }
  return '\n' +
         style.paragraph(
             Tone::heading,
             fmt::format("Stored {} of a real card: {}, {:.10}", is_pitfall ? "verdicts" : "times",
                         run->system.planning_device().name, run->system.date),
             0) +
         table.render(style);
}

std::string opening(const std::string& name, const std::string& summary,
                    const std::vector<std::string>& paragraphs, const Style& style) {
  std::string text = for_prose(style).paragraph(Tone::heading, name + ": " + summary, 0);
  for (const std::string& paragraph : paragraphs)
    text += '\n' + for_prose(style).paragraph(Tone::plain, paragraph, kIndent);
  return text;
}

// The host programs of the two languages stand side by side, step by step.
std::string explain_program(const NamedProgram& named, const Style& style) {
  const CourseProgram& program = *named.program;
  std::vector<Source> files;
  files.reserve(program.files.size());
  for (const std::string& file : program.files)
    files.push_back(program.source(file, named.is_solved));
  files.front().text.erase(0, files.front().text.find("#include"));
  std::string text = opening(program.name, program.summary(), {program.teaches()}, style);
  if (files.size() > 1 && files[0].name.ends_with(".cu")) {
    text += '\n' + side_by_side(files[0], files[1], style);
    files.erase(files.begin(), files.begin() + 2);
  }
  for (const Source& file : files) text += '\n' + stacked(file, style);
  return text + part("Try",
                     fmt::format("lanewise new my-{0} --from {0} && cd my-{0}\n{1}", program.name,
                                 commands_to_simulate(program.files)),
                     style, Tone::command);
}

std::string explain_puzzle(const Exercise& puzzle, const Style& style) {
  const PuzzleText text = text_of_puzzle(puzzle);
  std::string picture;
  for (const std::string& line : text.picture)
    picture += line.empty() ? "\n" : style.paragraph(Tone::command, line, 2 * kIndent);
  return opening(puzzle.name, puzzle.summary, text.task, style) + '\n' + picture + '\n' +
         for_prose(style).paragraph(Tone::plain, text.limits, kIndent) + '\n' +
         side_by_side(blank_source(puzzle, Api::cuda), blank_source(puzzle, Api::vulkan), style) +
         part("In GLSL", text.differs, style) + part("Hint", text.hint, style) +
         part("Try",
              fmt::format("lanewise new my-{0} --from {0}\nlanewise explain {0}/solution",
                          puzzle.name),
              style, Tone::command);
}

}  // namespace

ExitCode explain(const std::string& name) {
  const Style style = Style::of(stdout);
  if (const auto program = program_named(name)) {
    write_standard_output(explain_program(*program, style));
    return ExitCode::passed;
  }
  const std::vector<NamedVariant> chosen = match_one_exercise(name);
  const Exercise& exercise = *chosen.front().exercise;
  if (exercise.family == Family::puzzle && name != chosen.front().name()) {
    write_standard_output(explain_puzzle(exercise, style));
    return ExitCode::passed;
  }
  const Lesson lesson = lesson_of(exercise);
  std::string commands = lesson.command;
  commands += fmt::format(
      "\nlanewise trace {1}\nlanewise new my-{0} --from {1} && lanewise check my-{0}{2}",
      exercise.name, chosen.front().name(), check_flags(exercise));
  write_standard_output(
      opening(exercise.name, exercise.summary, {lesson.teaches}, style) + sources(chosen, style) +
      variants(exercise, *chosen.front().variant, style) +
      part("What differs", lesson.differs, style) + part("Where it shows", lesson.shows_on, style) +
      on_the_simulator(chosen, lesson, style) + on_a_real_card(exercise, style) +
      part("Try", commands, style, Tone::command));
  return ExitCode::passed;
}

}  // namespace lanewise::cli
