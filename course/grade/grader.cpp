#include "course/grade/grader.hpp"

#include <atomic>
#include <cmath>
#include <mutex>

#include "common/data/parallel.hpp"
#include "common/io/npy.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "course/grade/fresh_inputs.hpp"
#include "course/selection/selection.hpp"
#include "verify/pair/plan_pair.hpp"
#include "verify/variations/choices.hpp"

namespace lanewise {
namespace {

constexpr Worker::Seconds kSolutionsLimit{120};

Worker simulator_worker() { return Worker({.device = std::string(kSimulator)}); }

// Both sides of the teacher's pair against each other, and against any expected values.
Grade grade_of_pair(Worker& worker, Case request) {
  request.lanes = {widths_for(request).front()};
  Grade grade = grade_of(worker.run(request, kSolutionsLimit));
  return grade.mark == Mark::undecided ? Grade{} : grade;
}

bool has_fixed_contents(const BufferSpec& buffer) {
  return buffer.file || (buffer.fill && !buffer.fill->is_seeded());
}

}  // namespace

Grader::Grader(GradingRules rules, std::vector<std::string> submissions)
    : rules_(std::move(rules)),
      submissions_(std::move(submissions)),
      manifest_(read_manifest(rules_.assignment)),
      sources_(manifest_, rules_.required, submissions_) {
  if (std::ranges::count(manifest_.buffers, Role::output, &BufferSpec::role) == 0)
    throw InputError("{} has no output, so there is nothing to grade", manifest_.path.string());
  for (const std::string& name : rules_.kept_inputs) {
    if (manifest_.buffer(name) == nullptr)
      throw InputError("--keep-input {}: the assignment has no such buffer", name);
  }
}

std::filesystem::path Grader::new_folder() { return folder_ / std::to_string(++folders_made_); }

Grader::Staged Grader::stage(const std::filesystem::path& submission) {
  Staged staged{new_folder()};
  try {
    staged.sides = sources_.stage(submission, staged.root);
  } catch (const InputError& cause) {
    staged.refusal = {Mark::fail, cause.what()};
  } catch (const std::filesystem::filesystem_error& cause) {
    staged.refusal = {Mark::fail, "it cannot be read: " + cause.code().message()};
  }
  return staged;
}

void Grader::prepare() {
  solution_ = new_folder();
  sources_.stage_solution(solution_);
  sides_ = sources_.required_sides();
  for (const std::string& submission : submissions_) {
    Staged& staged = staged_.emplace_back(stage(submission));
    if (!staged.refusal && sources_.is_handout(submission))
      staged.refusal = {Mark::fail, "nothing was changed from the handout"};
    for (const Api api : kApis) sides_[api] |= staged.sides[api];
  }

  Worker worker = simulator_worker();
  const Selection selection({.what = {std::filesystem::absolute(manifest_.path)},
                             .sets = rules_.sets,
                             .lanes = rules_.lanes});
  const std::vector<Case> cases = selection.cases(worker.open().planning_device());
  for (const Case& request : cases) add_problems(worker, request, cases.size() > 1);

  const bool has_random_input = std::ranges::any_of(
      manifest_.buffers,
      [](const BufferSpec& buffer) { return buffer.fill && buffer.fill->is_seeded(); });
  if (!has_random_input && fresh_inputs_.empty()) {
    warnings_.emplace_back(
        "no input changes from run to run, so answers that are written into a source would pass; "
        "give one `fill = \"random\"`");
  }
  if (sources_.handout() && grade(worker, stage(*sources_.handout())).mark == Mark::pass) {
    warnings_.push_back(
        fmt::format("the handout itself passes these checks, so its fault is not graded{}",
                    rules_.profile == "core" ? "" : "; --profile core checks more"));
  }
}

// The solution's grade, at the problem that it has now answered.
Grade Grader::pose(Worker& worker, Problem& problem) {
  using Clock = std::chrono::steady_clock;
  problem.answers = new_folder();
  for (const Api api : kApis) {
    if (!sides_[api] || unsolved_[api]) continue;
    const auto start = Clock::now();
    Grade own = problem.solve(worker, solution_, api, kSolutionsLimit);
    solution_time_ = std::max<Worker::Seconds>(solution_time_, Clock::now() - start);
    own.reason = sources_.without_root(own.reason, solution_);
    if (own.mark == Mark::undecided && !sources_.required_sides()[api] && problems_.empty()) {
      unsolved_[api] = own;
    } else if (own.mark != Mark::pass) {
      return own;
    }
  }
  return {};
}

void Grader::add_problems(Worker& worker, const Case& request, bool is_one_of_several) {
  Problem declared{.request = request,
                   .profile = rules_.profile,
                   .description = is_one_of_several ? to_string(request.chosen) : ""};
  declared.request.seed = rules_.seed.value();
  declared.request.idioms_are_findings = rules_.profile == "core";
  Grade own = grade_of_pair(worker, request);  // Its expected values hold for the usual seed alone.
  if (own.mark == Mark::pass) own = pose(worker, declared);
  if (own.mark != Mark::pass) {
    throw Error(
        own.mark == Mark::fail ? ExitCode::bad_input : ExitCode::environment,
        fmt::format("the solution in {} does not pass its own checks, so nothing was graded: {}\n"
                    "See `lanewise check {} --device sim --portability`. Here, --set chooses a "
                    "smaller size and --lanes fewer widths.",
                    rules_.assignment, own.reason, shell_word(rules_.assignment)));
  }
  problems_.push_back(declared);
  if (auto fresh = with_fresh_inputs(worker, declared)) problems_.push_back(*std::move(fresh));
}

// A change to an input is kept if the solution is still right with it.
std::optional<Problem> Grader::with_fresh_inputs(Worker& worker, const Problem& declared) {
  std::optional<Problem> fresh;
  const Plan plan = plan_pair(declared.request, worker.open().planning_device());
  for (const Buffer& buffer : plan.buffers) {
    if (!has_fixed_contents(*manifest_.buffer(buffer.name)) ||
        std::ranges::count(rules_.kept_inputs, buffer.name) > 0)
      continue;
    for (const auto& [how, word] :
         {std::pair{Freshening::redrawn, "redrawn"}, {Freshening::shuffled, "shuffled"}}) {
      const auto array = freshened(buffer, how, {declared.request.seed, buffer.name});
      if (!array) continue;
      Problem trial = fresh.value_or(declared);
      const std::string file = new_folder() / "input.npy";
      write_npy(file, *array);
      trial.request.inputs[buffer.name] = file;
      if (grade_of_pair(worker, trial.request).mark != Mark::pass ||
          pose(worker, trial).mark != Mark::pass)
        continue;
      const std::string change = fmt::format("{} {}", buffer.name, word);
      trial.description += (trial.description.empty() ? "" : ", ") + change;
      add_once(fresh_inputs_, change);
      fresh = std::move(trial);
      break;
    }
  }
  return fresh;
}

Worker::Seconds Grader::limit() const {
  return Worker::Seconds(
      rules_.timeout_seconds.value_or(5 + std::ceil(10 * solution_time_.count())));
}

Grade Grader::grade(Worker& worker, const Staged& staged) const {
  if (staged.refusal) return *staged.refusal;
  Grade worst;
  for (const Problem& problem : problems_) {
    for (const Api api : kApis) {
      if (!staged.sides[api] || worst.mark == Mark::fail) continue;
      Grade part =
          unsolved_[api] ? *unsolved_[api] : problem.grade(worker, staged.root, api, limit());
      if (part.mark == Mark::pass || part.mark == worst.mark) continue;
      if (!problem.description.empty())
        part.reason += fmt::format(" (with {})", problem.description);
      worst = std::move(part);
    }
  }
  const auto tidy = [&](std::string& text) { text = sources_.without_root(text, staged.root); };
  tidy(worst.reason);
  for (Finding& finding : worst.findings) {
    tidy(finding.message);
    for (Location& location : finding.locations) tidy(location.file);
  }
  return worst;
}

std::vector<Grade> Grader::grade_all(const std::function<void(std::size_t)>& on_progress) {
  std::vector<Grade> grades(staged_.size());
  std::atomic<std::size_t> next = 0;
  std::size_t done = 0;
  std::mutex progress;
  // Each core keeps one worker, which is started afresh after a hang or a crash.
  run_on_all_cores(std::min(core_count(), grades.size()), [&](std::size_t) {
    Worker worker = simulator_worker();
    for (std::size_t i = next++; i < grades.size(); i = next++) {
      grades[i] = grade(worker, staged_[i]);
      const std::scoped_lock lock(progress);
      on_progress(++done);
    }
  });
  return grades;
}

}  // namespace lanewise
