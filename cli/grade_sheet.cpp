#include "cli/grade_sheet.hpp"

#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "report/text/escape.hpp"
#include "report/text/findings.hpp"

namespace lanewise::cli {
namespace {

// So that no reason can pass for a row of its own.
std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', '?');
  return text;
}

std::string points_text(double points) { return fmt::format("{:.10g}", points); }

double points_for(const CaseSpec& spec, const Grade& grade) {
  return grade.mark == Mark::pass ? spec.points : 0;
}

// All that is known of a fault.
std::string account_of(const Grade& grade, std::size_t indent) {
  constexpr std::size_t kMostFindings = 3;
  const Style plain;
  if (!grade.log.empty()) return plain.paragraph(Tone::plain, grade.log, indent);
  std::string text = plain.paragraph(Tone::plain, grade.reason, indent);
  std::vector<Finding> findings = grade.findings;
  findings.resize(std::min(findings.size(), kMostFindings));
  const Lines lines = describe_findings(findings);
  // The reason has said the first.
  for (std::size_t i = 1; i < lines.size(); ++i)
    text += plain.paragraph(Tone::plain, lines[i].text, indent);
  return text;
}

std::string closing_words(const Score& score) {
  std::string text;
  for (const std::string& remark : score.remarks) text += "Note: " + name_escaped(remark) + ".\n";
  if (!score.is_decided())
    text += "An undecided case has no points yet, and your teacher will have to look at it.\n";
  return text + "This was graded on lanewise's simulator, and not on a GPU.\n";
}

}  // namespace

std::string grading_heading(const Grader& grader, const Style& style) {
  const GradingRules& rules = grader.rules();
  std::string text =
      style.paragraph(Tone::heading,
                      fmt::format("Grading {} on the simulator, with seed {} and the {} profile",
                                  rules.assignment, *rules.seed, *rules.profile),
                      0);
  text += style.paragraph(
      Tone::plain,
      fmt::format("Each submission must have {}, {}.", join(grader.sources().required_names()),
                  grader.sources().why_required()),
      0);
  if (const auto& fresh = grader.survey().fresh_inputs; !fresh.empty()) {
    text += style.paragraph(
        Tone::plain,
        fmt::format("Each runs on the inputs as declared, and again with {}.", join(fresh)), 0);
  }
  for (const std::string& warning : grader.warnings())
    text += style.paragraph(Tone::warning, "warning: " + warning, 0);
  return text + '\n';
}

std::string grades_table(const Grader& grader, std::span<const Score> scores, const Style& style) {
  Table rows({{"submission"}, {"result"}, {"points", Table::Align::right}});
  std::map<Mark, std::size_t> counts;
  for (const Score& score : scores) {
    const Mark mark = score.overall.mark;
    ++counts[mark];
    const Tone tone = mark == Mark::pass   ? Tone::good
                      : mark == Mark::fail ? Tone::bad
                                           : Tone::warning;
    Table::Row row{
        {{name_escaped(score.name)},
         {std::string(to_string(mark)), tone},
         {fmt::format("{}{}/{}", points_text(score.points), score.is_decided() ? "" : "+?",
                      points_text(grader.most_points()))}},
        {{on_one_line(score.overall.reason)}}};
    for (const std::string& remark : score.remarks)
      row.remarks.push_back({name_escaped(remark), Tone::dim});
    rows.add(std::move(row));
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [mark, count] : counts)
    parts.push_back(fmt::format("{} {}", count, to_string(mark)));
  return rows.render(style) + '\n' +
         style.paragraph(
             Tone::heading,
             fmt::format("{}: {} (simulated; --seed {} gives these inputs again)",
                         plural(scores.size(), "submission"), join(parts), *grader.rules().seed),
             0);
}

std::string grades_csv(const Grader& grader, std::span<const Score> scores) {
  std::string text = "submission,result,reason,seed,points,max_points\r\n";
  for (const Score& score : scores) {
    text += fmt::format("{},{},{},{},{},{}\r\n", csv_escaped(name_escaped(score.name)),
                        to_string(score.overall.mark), csv_escaped(score.overall.reason),
                        *grader.rules().seed, score.is_decided() ? points_text(score.points) : "",
                        points_text(grader.most_points()));
  }
  return text;
}

Json grades_json(const Grader& grader, std::span<const Score> scores) {
  Json rows = Json::array();
  for (const Score& score : scores) {
    Json cases = Json::array();
    for (std::size_t i = 0; i < score.cases.size(); ++i) {
      const CaseSpec& spec = grader.survey().cases[i];
      cases.push_back({{"name", spec.name},
                       {"hidden", spec.is_hidden},
                       {"result", to_string(score.cases[i].mark)},
                       {"reason", score.cases[i].reason},
                       {"points", points_for(spec, score.cases[i])},
                       {"max_points", spec.points}});
    }
    rows.push_back({{"submission", name_escaped(score.name)},
                    {"result", to_string(score.overall.mark)},
                    {"passed", score.overall.mark == Mark::pass},
                    {"reason", score.overall.reason},
                    {"findings", encode(Result{.findings = score.overall.findings}).at("findings")},
                    {"points", score.is_decided() ? Json(score.points) : Json()},
                    {"cases", cases},
                    {"remarks", score.remarks}});
  }
  const GradingRules& rules = grader.rules();
  return {{"schema", kResultsSchema},
          {"assignment", rules.assignment},
          {"simulated", true},
          {"seed", *rules.seed},
          {"profile", *rules.profile},
          {"required", grader.sources().required_names()},
          {"fresh_inputs", grader.survey().fresh_inputs},
          {"warnings", grader.warnings()},
          {"max_points", grader.most_points()},
          {"submissions", rows}};
}

std::string feedback_for(const Grader& grader, const Score& score) {
  constexpr std::size_t kAccountIndent = 4;
  std::string text = fmt::format("{}: {} of {} points\n\n", name_escaped(score.name),
                                 points_text(score.points), points_text(grader.most_points()));
  std::size_t hidden = 0;
  for (std::size_t i = 0; i < score.cases.size(); ++i) {
    const CaseSpec& spec = grader.survey().cases[i];
    const Grade& grade = score.cases[i];
    text += fmt::format(
        "{}: {}, {} of {}\n", spec.is_hidden ? fmt::format("hidden case {}", ++hidden) : spec.name,
        to_string(grade.mark), points_text(points_for(spec, grade)), points_text(spec.points));
    text += spec.is_hidden ? Style{}.paragraph(Tone::plain, grade.summary, kAccountIndent)
                           : account_of(grade, kAccountIndent);
  }
  return text + '\n' + closing_words(score);
}

// Gradescope adds up the tests' scores, and shows a hidden one once the grades are published.
Json gradescope_results(const Grader& grader, const Score& score) {
  Json tests = Json::array();
  for (std::size_t i = 0; i < score.cases.size(); ++i) {
    const CaseSpec& spec = grader.survey().cases[i];
    const Grade& grade = score.cases[i];
    tests.push_back(
        {{"name", spec.name},
         {"score", points_for(spec, grade)},
         {"max_score", spec.points},
         {"status", grade.mark == Mark::pass ? "passed" : "failed"},
         {"output", (grade.mark == Mark::undecided ? "Undecided.\n" : "") + account_of(grade, 0)},
         {"visibility", spec.is_hidden ? "after_published" : "visible"}});
  }
  return {{"score", score.points},
          {"output", closing_words(score)},
          {"stdout_visibility", "hidden"},
          {"tests", tests}};
}

std::vector<std::string> file_stems(std::span<const Submission> submissions) {
  constexpr std::size_t kLongest = 200;
  std::vector<std::string> stems;
  std::set<std::string> taken;
  for (const Submission& submission : submissions) {
    std::filesystem::path path = std::filesystem::absolute(submission.name).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    std::string stem =
        (path.extension() == ".zip" ? path.stem() : path.filename()).string().substr(0, kLongest);
    if (stem.ends_with("_*")) stem.resize(stem.size() - 2);
    const auto is_free = [&](const std::string& name) {
      return taken.insert(in_lower_case(name)).second;
    };
    std::string unique = stem;
    for (int number = 2; !is_free(unique); ++number) unique = fmt::format("{}-{}", stem, number);
    stems.push_back(unique);
  }
  return stems;
}

}  // namespace lanewise::cli
