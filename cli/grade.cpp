#include <nlohmann/json.hpp>
#include <random>

#include "cli/commands.hpp"
#include "common/io/files.hpp"
#include "common/io/outputs.hpp"
#include "common/text.hpp"
#include "common/worker/interrupt.hpp"
#include "course/grade/grader.hpp"
#include "report/text/escape.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::cli {
namespace {

// So that no name can pass for a row of its own.
std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', '?');
  return text;
}

struct GradeSheet {
  const GradeOptions& options;
  const Grader& grader;
  std::vector<Grade> grades;

  [[nodiscard]] std::string heading(const Style& style) const {
    const GradingRules& rules = options.rules;
    std::string text =
        style.paragraph(Tone::heading,
                        fmt::format("Grading {} on the simulator, with seed {} and the {} profile",
                                    rules.assignment, *rules.seed, rules.profile),
                        0);
    text += style.paragraph(
        Tone::plain,
        fmt::format("Each submission must have {}, {}.", join(grader.sources().required_names()),
                    grader.sources().why_required()),
        0);
    if (!grader.fresh_inputs().empty()) {
      text += style.paragraph(Tone::plain,
                              fmt::format("Each runs on the inputs as declared, and again with {}.",
                                          join(grader.fresh_inputs())),
                              0);
    }
    for (const std::string& warning : grader.warnings())
      text += style.paragraph(Tone::warning, "warning: " + warning, 0);
    return text + '\n';
  }

  [[nodiscard]] std::string table(const Style& style) const {
    Table rows({{"submission"}, {"result"}});
    std::map<Mark, std::size_t> counts;
    for (std::size_t i = 0; i < grades.size(); ++i) {
      const Mark mark = grades[i].mark;
      ++counts[mark];
      const Tone tone = mark == Mark::pass   ? Tone::good
                        : mark == Mark::fail ? Tone::bad
                                             : Tone::warning;
      rows.add({{{on_one_line(options.submissions[i])}, {std::string(to_string(mark)), tone}},
                {{on_one_line(grades[i].reason)}}});
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [mark, count] : counts)
      parts.push_back(fmt::format("{} {}", count, to_string(mark)));
    return rows.render(style) + '\n' +
           style.paragraph(
               Tone::heading,
               fmt::format("{}: {} (simulated; --seed {} gives these inputs again)",
                           plural(grades.size(), "submission"), join(parts), *options.rules.seed),
               0);
  }

  [[nodiscard]] std::string csv() const {
    std::string text = "submission,result,reason,seed\r\n";
    for (std::size_t i = 0; i < grades.size(); ++i) {
      text += fmt::format("{},{},{},{}\r\n", csv_escaped(options.submissions[i]),
                          to_string(grades[i].mark), csv_escaped(grades[i].reason),
                          *options.rules.seed);
    }
    return text;
  }

  [[nodiscard]] Json json() const {
    Json rows = Json::array();
    for (std::size_t i = 0; i < grades.size(); ++i) {
      rows.push_back({{"submission", options.submissions[i]},
                      {"result", to_string(grades[i].mark)},
                      {"passed", grades[i].mark == Mark::pass},
                      {"reason", grades[i].reason},
                      {"findings", encode(Result{.findings = grades[i].findings}).at("findings")}});
    }
    return {{"schema", kResultsSchema},
            {"assignment", options.rules.assignment},
            {"simulated", true},
            {"seed", *options.rules.seed},
            {"profile", options.rules.profile},
            {"required", grader.sources().required_names()},
            {"fresh_inputs", grader.fresh_inputs()},
            {"warnings", grader.warnings()},
            {"submissions", rows}};
  }
};

void require_sheets_writable(const GradeOptions& options) {
  require_json_writable(options.json);
  if (!options.csv) return;
  require_output("-o", *options.csv);
  if (options.json && (options.json == options.csv || would_overwrite(*options.json, *options.csv)))
    throw InputError("-o and --json both name {}; give each its own file", *options.csv);
}

ExitCode grade_class(const GradeOptions& options) {
  Grader grader(options.rules, options.submissions);
  require_sheets_writable(options);
  const auto print = [&](const std::string& text) {
    if (options.csv != "-") print_unless_json(options.json, text);
  };

  GradeSheet sheet{options, grader};
  const ProgressLine progress;
  progress.show("running the solution");
  grader.prepare();
  require_sheets_writable(options);  // Only now have the submissions been read.
  progress.show("");
  print(sheet.heading(Style::of(stdout)));
  sheet.grades = grader.grade_all([&](std::size_t done) {
    progress.show(fmt::format("[{}/{}] graded", done, options.submissions.size()));
  });
  progress.show("");

  print(sheet.table(Style::of(stdout)));
  if (options.csv) write_output("-o", *options.csv, sheet.csv());
  if (options.json) write_json(*options.json, sheet.json());
  const bool all_pass =
      std::ranges::count(sheet.grades, Mark::pass, &Grade::mark) == std::ssize(sheet.grades);
  return all_pass ? ExitCode::passed : ExitCode::mismatch;
}

}  // namespace

ExitCode grade(GradeOptions options) {
  // Short enough to type, and for a spreadsheet to keep every digit.
  if (!options.rules.seed) options.rules.seed = std::random_device()();
  defer_interrupts();  // so that the temporary folders are removed
  try {
    return grade_class(options);
  } catch (const Interrupted&) {
    complain("interrupted, so no grades were written");
    finish_interrupt();
    return ExitCode::environment;
  }
}

}  // namespace lanewise::cli
