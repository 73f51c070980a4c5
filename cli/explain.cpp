#include <algorithm>

#include "cli/commands.hpp"
#include "common/course/lesson.hpp"
#include "common/course/small_case.hpp"
#include "common/io/files.hpp"
#include "common/report/findings.hpp"
#include "common/report/side_by_side.hpp"
#include "common/worker/worker.hpp"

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
  return text;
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
  std::string text = fmt::format("  {}: {}\n", result.name(), to_string(result.status));
  text += style.paragraph(Tone::warning, result.reason, 2 * kIndent);
  for (const std::string& line : result.picture)
    text += style.paragraph(Tone::plain, line, 2 * kIndent);
  for (const auto& [line, tone] : describe_findings(result.findings, Tone::plain))
    text += style.paragraph(tone, line, 2 * kIndent);
  return text;
}

// Runs the variants that have something to show. The lesson reads without a device too.
std::string on_this_device(std::vector<NamedVariant> chosen, const Style& style) {
  std::erase_if(chosen, [](const NamedVariant& named) {
    return !named.variant->picture && !named.exercise->variants.front().naive;
  });
  if (chosen.empty()) return "";
  try {
    Worker worker;
    const Device device = worker.open().planning_device();
    std::string text =
        '\n' +
        style.paragraph(Tone::heading,
                        fmt::format("On {}, with {} lanes", device.name, device.subgroup_size), 0);
    for (const auto& [exercise, variant] : chosen) {
      const Case request{exercise->name, variant->name,
                         with(small_params(*variant, device), variant->picture_params)};
      text += describe_outcome(worker.run(request, Worker::Seconds(RunOptions{}.timeout_seconds)),
                               style);
    }
    return text;
  } catch (const Error& cause) {
    return part("Nothing was run", cause.what(), style, Tone::warning);
  }
}

}  // namespace

ExitCode explain(const std::string& name) {
  const std::vector<NamedVariant> chosen = match_one_exercise(name);
  const Exercise& exercise = *chosen.front().exercise;
  const Lesson lesson = lesson_of(exercise);
  const Style style = Style::of(stdout);
  std::string commands = lesson.command;
  commands += fmt::format("\nlanewise new my-{0} --from {1} && lanewise check my-{0}",
                          exercise.name, chosen.front().name());
  write_standard_output(
      for_prose(style).paragraph(Tone::heading, exercise.name + ": " + exercise.summary, 0) + '\n' +
      for_prose(style).paragraph(Tone::plain, lesson.teaches, kIndent) + sources(chosen, style) +
      variants(exercise, *chosen.front().variant, style) +
      part("What differs", lesson.differs, style) + part("Where it shows", lesson.shows_on, style) +
      on_this_device(chosen, style) + part("Try", commands, style, Tone::command));
  return ExitCode::passed;
}

}  // namespace lanewise::cli
