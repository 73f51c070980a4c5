#include "course/grade/pair_examiner.hpp"

#include "common/io/npy.hpp"
#include "common/lists.hpp"
#include "course/grade/fresh_inputs.hpp"
#include "course/selection/selection.hpp"
#include "verify/pair/graded.hpp"
#include "verify/pair/plan_pair.hpp"
#include "verify/variations/choices.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

// Both sides of the teacher's pair against each other, and against any expected values.
Grade grade_of_pair(Worker& worker, Case request) {
  request.lanes = {widths_for(request).front()};
  Grade grade = grade_of(worker.run(request, kSolutionsLimit));
  return grade.mark == Mark::undecided ? Grade{} : grade;
}

}  // namespace

PairExaminer::PairExaminer(GradingRules rules, Assignment assignment, Manifest manifest,
                           PerApi<bool> required)
    : rules_(std::move(rules)),
      assignment_(std::move(assignment)),
      manifest_(std::move(manifest)),
      required_(required) {
  if (std::ranges::count(manifest_.buffers, Role::output, &BufferSpec::role) == 0)
    throw InputError("{} has no output, so there is nothing to grade", manifest_.path.string());
  for (const std::string& name : rules_.kept_inputs) {
    if (manifest_.buffer(name) == nullptr)
      throw InputError("{} cannot be kept as it is; the assignment has no such buffer", name);
  }
}

fs::path PairExaminer::new_folder() { return folder_ / std::to_string(++folders_made_); }

// What a case sets outranks the command line.
std::vector<Case> PairExaminer::requests_for(Worker& worker, const CaseSpec& spec) const {
  SelectionOptions options{.what = {fs::absolute(manifest_.path)},
                           .sets = spec.sets,
                           .lanes = spec.lanes.empty() ? rules_.lanes : spec.lanes};
  for (const std::string& given : rules_.sets) {
    if (std::ranges::count(spec.sets, name_set_by(given), name_set_by) == 0)
      options.sets.push_back(given);
  }
  return Selection(options).cases(worker.open().planning_device());
}

void PairExaminer::prepare(Worker& worker, const fs::path& solution, PerApi<bool> sides) {
  solution_ = solution;
  sides_ = sides;
  const bool has_own_cases = !assignment_.cases.empty();
  for (const CaseSpec& spec : has_own_cases ? assignment_.cases : std::vector<CaseSpec>(1)) {
    const std::vector<Case> requests = requests_for(worker, spec);
    for (const Case& request : requests) {
      const std::string params = to_string(request.chosen);
      if (!has_own_cases || &request == &requests.front()) {
        CaseSpec& added = survey_.cases.emplace_back(spec);
        if (!has_own_cases) added.name = params.empty() ? "all checks" : params;
        questions_.emplace_back();
      }
      add_problems(worker,
                   {.request = request,
                    .profile = rules_.profile.value(),
                    .description = requests.size() > 1 || !spec.sets.empty() ? params : "",
                    .holds_limits = spec.holds_limits},
                   questions_.back());
    }
  }
  if (!inputs_matter_) {
    survey_.why_a_constant_passes =
        "no input changes its outputs from run to run, so answers that are written into a source "
        "would pass; give one `fill = \"random\"`";
  }
}

// The solution's grade, at the problem that it has now answered.
Grade PairExaminer::pose(Worker& worker, Problem& problem) {
  using Clock = std::chrono::steady_clock;
  problem.answers = new_folder();
  for (const Api api : kApis) {
    if (!sides_[api] || unsolved_[api]) continue;
    const auto start = Clock::now();
    Grade own = problem.solve(worker, solution_, api, kSolutionsLimit);
    solution_time_ = std::max<Worker::Seconds>(solution_time_, Clock::now() - start);
    if (own.mark == Mark::undecided && !required_[api] && !has_posed_) {
      unsolved_[api] = own;
    } else if (own.mark != Mark::pass) {
      return own;
    }
  }
  has_posed_ = true;
  return {};
}

// Whether the answers to `declared` are wrong for other inputs, under the manifest's own rules.
bool PairExaminer::answers_change(Worker& worker, const Problem& declared,
                                  const Case& other) const {
  Problem probe = declared;
  probe.request = other;
  return probe
             .grade_once(worker, solution_, required_.cuda ? Api::cuda : Api::vulkan,
                         kSolutionsLimit)
             .mark == Mark::fail;
}

void PairExaminer::add_problems(Worker& worker, Problem declared, Questions& questions) {
  // Its expected values hold for the usual seed alone.
  Grade own = grade_of_pair(worker, declared.request);
  declared.request.seed = rules_.seed.value();
  declared.request.idioms_are_findings = declared.profile == "core";
  if (own.mark == Mark::pass) own = pose(worker, declared);
  if (own.mark != Mark::pass) throw FailedSolution{own};
  questions.problems.push_back(declared);
  questions.searched.push_back(declared);

  // A few outputs, such as a count, may well come out the same for one other seed.
  constexpr u64 kOtherSeeds = 4;
  bool matter = false;
  for (Case other = declared.request;
       !matter && other.seed - declared.request.seed < kOtherSeeds &&
       std::ranges::any_of(manifest_.buffers, &BufferSpec::is_seeded);) {
    ++other.seed;
    matter = answers_change(worker, declared, other);
  }
  for (const bool varies_constants : {false, true}) {
    if (varies_constants && matter) break;
    if (auto fresh = with_fresh_inputs(worker, declared, varies_constants)) {
      matter = matter || answers_change(worker, declared, fresh->request);
      questions.problems.push_back(*std::move(fresh));
    }
  }
  inputs_matter_ |= matter;
}

// A change to an input is kept if the solution is still right with it.
std::optional<Problem> PairExaminer::with_fresh_inputs(Worker& worker, const Problem& declared,
                                                       bool varies_constants) {
  std::optional<Problem> fresh;
  const std::vector<Freshening> ways = varies_constants
                                           ? std::vector{Freshening::varied}
                                           : std::vector{Freshening::redrawn, Freshening::shuffled};
  const Plan plan = plan_pair(declared.request, worker.open().planning_device());
  for (const Buffer& buffer : plan.buffers) {
    if (!buffer.contents || manifest_.buffer(buffer.name)->is_seeded() ||
        std::ranges::count(rules_.kept_inputs, buffer.name) > 0)
      continue;
    for (const Freshening how : ways) {
      const auto array = freshened(buffer, how, {declared.request.seed, buffer.name});
      if (!array) continue;
      Problem trial = fresh.value_or(declared);
      const std::string file = new_folder() / "input.npy";
      write_npy(file, *array);
      trial.request.inputs[buffer.name] = file;
      if (grade_of_pair(worker, trial.request).mark != Mark::pass ||
          pose(worker, trial).mark != Mark::pass)
        continue;
      const std::string change = fmt::format("{} {}", buffer.name, to_string(how));
      trial.description += (trial.description.empty() ? "" : ", ") + change;
      add_once(survey_.fresh_inputs, change);
      fresh = std::move(trial);
      break;
    }
  }
  return fresh;
}

Grade PairExaminer::grade(Worker& worker, std::size_t number, const fs::path& sources,
                          PerApi<bool> sides) const {
  const Worker::Seconds limit = time_limit(rules_, solution_time_);
  Grade worst;
  for (const Problem& problem : questions_[number].problems) {
    for (const Api api : kApis) {
      if (!sides[api] || worst.mark == Mark::fail) continue;
      Grade part = unsolved_[api] ? *unsolved_[api] : problem.grade(worker, sources, api, limit);
      if (part.mark == Mark::pass || part.mark == worst.mark) continue;
      if (!problem.description.empty())
        part.reason += fmt::format(" (with {})", problem.description);
      worst = std::move(part);
    }
  }
  return worst.mark == Mark::pass ? grade_by_search(worker, number, sources, sides) : worst;
}

Grade PairExaminer::grade_by_search(Worker& worker, std::size_t number, const fs::path& sources,
                                    PerApi<bool> sides) const {
  if (rules_.search == 0U) return {};
  SearchOptions options{.cases = rules_.search,
                        .sharers = 0,
                        .solution = Grading{solution_, sides, "", /*holds_limits=*/false}};
  for (const Questions& each : questions_) options.sharers += each.searched.size();
  // Its work is counted, so the time limit is only for a compiler that hangs.
  const Worker::Seconds limit = std::max(kSolutionsLimit, time_limit(rules_, solution_time_));
  for (const Problem& problem : questions_[number].searched) {
    for (const Api api : kApis) {
      Grade part =
          sides[api] ? problem.grade_by_search(worker, sources, api, options, limit) : Grade{};
      if (part.mark != Mark::pass) return part;
    }
  }
  return {};
}

void write_answers(const std::string& pair, const fs::path& folder) {
  const Manifest manifest = read_manifest(pair);
  Worker worker({.device = std::string(kSimulator)});
  for (const Case& request :
       Selection({.what = {fs::absolute(manifest.path)}}).cases(worker.open().planning_device())) {
    const TempFolder scratch;
    const Problem problem{.request = request, .answers = scratch.path()};
    const Api api = request.sides.vulkan ? Api::vulkan : Api::cuda;
    const Grade own = problem.answer(worker, "/", api, kSolutionsLimit);
    if (own.mark != Mark::pass)
      throw EnvironmentError("the solution gave no answers: {}", own.reason);
    for (u32 width = 0; width <= kMostLanes; ++width) {
      for (const BufferSpec& buffer : manifest.buffers) {
        const fs::path from = answers_at(scratch.path() / key(api), width) / (buffer.name + ".npy");
        const fs::path to = answers_at(stored_answers(folder, request.chosen), width);
        if (buffer.role != Role::output || buffer.width_dependent == (width == 0) ||
            !fs::exists(from))
          continue;
        fs::create_directories(to);
        fs::copy_file(from, to / from.filename());
      }
    }
  }
}

}  // namespace lanewise
