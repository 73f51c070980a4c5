#include "course/grade/grader.hpp"

#include <atomic>
#include <mutex>

#include "common/data/parallel.hpp"
#include "common/text.hpp"
#include "course/grade/pair_examiner.hpp"

namespace lanewise {
namespace {

Worker simulator_worker() { return Worker({.device = std::string(kSimulator)}); }

// The command line outranks the assignment.
GradingRules completed(GradingRules rules, const Assignment& assignment) {
  if (rules.required.empty()) rules.required = assignment.required;
  if (!rules.profile) rules.profile = assignment.profile;
  std::ranges::copy(assignment.kept_inputs, std::back_inserter(rules.kept_inputs));
  return rules;
}

}  // namespace

Grader::Grader(GradingRules rules, std::span<const std::string> submissions,
               const ProgramRunner& runner)
    : assignment_(read_assignment(rules.assignment)),
      rules_(completed(std::move(rules), assignment_)),
      submissions_(submissions_in(submissions)),
      manifest_(assignment_.program ? manifest_of_program(*assignment_.program)
                                    : read_manifest(rules_.assignment)),
      sources_(manifest_, rules_.required, !assignment_.program) {
  if (assignment_.program) {
    examiner_ = std::make_unique<ProgramExaminer>(rules_, assignment_, runner);
  } else {
    examiner_ =
        std::make_unique<PairExaminer>(rules_, assignment_, manifest_, sources_.required_sides());
  }
}

Grader::Staged Grader::stage(const Submission& submission) {
  Staged staged;
  staged.root = folder_ / std::to_string(++folders_made_);
  const auto refuse = [&](Mark mark, const std::string& reason) {
    staged.refusal = {.mark = mark, .reason = reason, .summary = reason};
  };
  try {
    static_cast<AssignmentSources::Staged&>(staged) = sources_.stage(submission, staged.root);
  } catch (const Unclear& cause) {
    refuse(Mark::undecided, cause.what());
  } catch (const InputError& cause) {
    refuse(Mark::fail, cause.what());
  } catch (const std::filesystem::filesystem_error& cause) {
    refuse(Mark::undecided, "it cannot be read: " + cause.code().message());
  }
  return staged;
}

void Grader::prepare() {
  const std::filesystem::path solution = folder_ / "solution";
  sources_.stage_solution(solution);
  PerApi<bool> sides = sources_.required_sides();
  for (const Submission& submission : submissions_) {
    Staged& staged = staged_.emplace_back(stage(submission));
    constexpr const char* kUnchanged = "nothing was changed from the handout";
    if (staged.is_handout)
      staged.refusal = {.mark = Mark::fail, .reason = kUnchanged, .summary = kUnchanged};
    for (const Api api : kApis) sides[api] |= staged.sides[api];
  }

  Worker worker = simulator_worker();
  const auto refuse = [&](const Grade& own) {
    const std::string advice =
        assignment_.program
            ? fmt::format("what `lanewise simulate` says of {}.",
                          assignment_.program->filename().string())
            : fmt::format(
                  "`lanewise check {} --device sim --portability`. Here, --set chooses a "
                  "smaller size and --lanes fewer widths.",
                  shell_word(rules_.assignment));
    throw Error(
        own.mark == Mark::fail ? ExitCode::bad_input : ExitCode::environment,
        fmt::format(
            "the solution in {} does not pass its own checks, so nothing was graded: {}\nSee {}",
            rules_.assignment, sources_.without_root(own.reason, solution), advice));
  };
  try {
    examiner_->prepare(worker, solution, sides);
  } catch (const FailedSolution& failed) {
    refuse(failed.grade);
  }

  if (const auto& why = survey().why_a_constant_passes) warnings_.push_back(*why);
  if (!sources_.handout()) return;
  const Staged handout = stage({.paths = {*sources_.handout()}});
  for (std::size_t number = 0; number < survey().cases.size(); ++number) {
    if (grade(worker, handout, number).mark != Mark::pass) return;
  }
  warnings_.push_back(
      fmt::format("the handout itself passes these checks, so its fault is not graded{}",
                  rules_.profile == "core" ? "" : "; the core profile checks more"));
}

double Grader::most_points() const {
  double sum = 0;
  for (const CaseSpec& spec : survey().cases) sum += spec.points;
  return sum;
}

Grade Grader::grade(Worker& worker, const Staged& staged, std::size_t number) const {
  if (staged.refusal) return *staged.refusal;
  Grade made = examiner_->grade(worker, number, staged.root, staged.sides);
  const auto tidy = [&](std::string& text) { text = sources_.without_root(text, staged.root); };
  tidy(made.reason);
  tidy(made.log);
  for (Finding& finding : made.findings) {
    tidy(finding.message);
    for (Location& location : finding.locations) tidy(location.file);
  }
  return made;
}

Score Grader::score(Worker& worker, const Staged& staged) const {
  Score made{.remarks = staged.remarks};
  for (std::size_t number = 0; number < survey().cases.size(); ++number) {
    const Grade& part = made.cases.emplace_back(grade(worker, staged, number));
    if (part.mark == Mark::pass) {
      made.points += survey().cases[number].points;
    } else if (made.overall.mark != Mark::fail && made.overall.mark != part.mark) {
      made.overall = part;
    }
  }
  return made;
}

std::vector<Score> Grader::grade_all(const std::function<void(std::size_t)>& on_progress) {
  std::vector<Score> scores(staged_.size());
  std::atomic<std::size_t> next = 0;
  std::size_t done = 0;
  std::mutex progress;
  // Each core keeps one worker, which is started afresh after a hang or a crash.
  run_on_all_cores(std::min(core_count(), scores.size()), [&](std::size_t) {
    Worker worker = simulator_worker();
    for (std::size_t i = next++; i < scores.size(); i = next++) {
      scores[i] = score(worker, staged_[i]);
      scores[i].name = submissions_[i].name;
      const std::scoped_lock lock(progress);
      on_progress(++done);
    }
  });
  return scores;
}

}  // namespace lanewise
