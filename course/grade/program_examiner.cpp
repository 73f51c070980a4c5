#include "course/grade/program_examiner.hpp"

#include <charconv>
#include <sstream>

#include "common/text.hpp"
#include "verify/pair/graded.hpp"
#include "verify/variations/choices.hpp"

namespace lanewise {
namespace {

struct PrintedWord {
  std::string text;
  std::size_t line = 0;
};

std::vector<PrintedWord> words_printed(const std::string& output) {
  std::vector<PrintedWord> words;
  std::size_t number = 0;
  for (const std::string& line : split(output, '\n')) {
    ++number;
    std::istringstream stream(line);
    for (std::string word; stream >> word;) words.push_back({word, number});
  }
  return words;
}

// Each may be a number with something after it, such as a comma.
bool are_close(const std::string& word, const std::string& right, double tolerance) {
  if (word == right) return true;
  double own = 0;
  double wanted = 0;
  const auto ours = std::from_chars(word.data(), word.data() + word.size(), own);
  const auto theirs = std::from_chars(right.data(), right.data() + right.size(), wanted);
  return ours.ec == std::errc{} && theirs.ec == std::errc{} && std::isfinite(wanted) &&
         std::string_view(ours.ptr) == theirs.ptr &&
         std::abs(own - wanted) <= tolerance * std::abs(wanted);
}

// All but its output.
Grade grade_of_run(const Result& result) {
  Result examined = result;
  std::erase_if(examined.gaps, [](const Gap& gap) { return gap.kind == GapKind::nothing_stored; });
  examined.status = Status::unchecked;
  if (Grade grade = grade_of(examined); grade.mark != Mark::pass) return grade;
  if (result.program->exit_code != 0)
    return failed_as("the program fails",
                     fmt::format("its exit code is {}", result.program->exit_code));
  if (result.program->launches == 0)
    return failed_as("no work on the GPU", "it launches no kernel");
  return {};
}

Grade at_width(Grade grade, u32 lanes) {
  if (lanes != kWarpLanes) grade.reason += fmt::format(" (at {} lanes)", lanes);
  return grade;
}

}  // namespace

ProgramExaminer::ProgramExaminer(GradingRules rules, Assignment assignment, ProgramRunner runner)
    : rules_(std::move(rules)), assignment_(std::move(assignment)), run_(std::move(runner)) {
  if (!rules_.sets.empty() || !rules_.kept_inputs.empty())
    throw InputError("--set and --keep-input are for a pair, and this assignment is a program");
  if (!rules_.lanes.empty() && api_of_program(*assignment_.program) == Api::cuda)
    throw InputError("--lanes is for shaders, and this assignment is a CUDA program");
  shaders_ = shaders_of_program(*assignment_.program);
  survey_.cases = assignment_.cases;
  if (survey_.cases.empty()) survey_.cases = {{.name = "all checks", .arguments = {"{seed}"}}};
}

std::vector<u32> ProgramExaminer::widths_of(const CaseSpec& spec) const {
  if (api_of_program(*assignment_.program) == Api::cuda) return {kWarpLanes};
  if (!spec.lanes.empty()) return spec.lanes;
  return rules_.lanes.empty() ? widths_for(Case{}) : rules_.lanes;
}

// The seed fits an int, so that atoi can read it.
ProgramRequest ProgramExaminer::request_for(const CaseSpec& spec,
                                            const std::filesystem::path& sources, u64 seed,
                                            u32 lanes) const {
  constexpr std::string_view kSeed = "{seed}";
  ProgramRequest request{.source = mirrored(sources, *assignment_.program),
                         .built = sources.string() + ".built",
                         .arguments = spec.arguments,
                         .lanes = lanes,
                         .profile = rules_.profile.value(),
                         .limits = spec.holds_limits ? assignment_.limits : Costs{},
                         .timeout = limit_};
  for (const auto& shader : shaders_) request.shaders.push_back(mirrored(sources, shader));
  for (std::string& word : request.arguments) {
    if (const auto at = word.find(kSeed); at != std::string::npos)
      word.replace(at, kSeed.size(), std::to_string(seed % (u64{1} << 31)));
  }
  return request;
}

// White space does not count.
std::optional<std::string> ProgramExaminer::difference(const std::string& output,
                                                       const std::string& right) const {
  const std::vector<PrintedWord> ours = words_printed(output);
  const std::vector<PrintedWord> theirs = words_printed(right);
  const auto [own, wanted] = std::ranges::mismatch(ours, theirs, [&](const auto& a, const auto& b) {
    return are_close(a.text, b.text, assignment_.relative_tolerance);
  });
  if (own == ours.end() && wanted == theirs.end()) return std::nullopt;
  if (own == ours.end()) return fmt::format("its output ends before '{:.60}'", wanted->text);
  return fmt::format("line {} of its output has '{:.60}', where the solution prints {}", own->line,
                     own->text,
                     wanted == theirs.end() ? "no more" : fmt::format("'{:.60}'", wanted->text));
}

ProgramExaminer::Solved ProgramExaminer::solve(ProgramRequest request) {
  const ProgramAnswer answer = run_(request);
  if (const Grade own = grade_of_run(answer.result); own.mark != Mark::pass)
    throw FailedSolution{at_width(own, request.lanes)};
  if (const auto change = difference(run_(request).output, answer.output))
    throw FailedSolution{failed_as("two runs print different things, such as times", *change)};
  longest_ = std::max(longest_, answer.time);
  request.skips_kernels = true;
  request.timeout = time_limit(rules_, longest_);
  return {request.lanes, answer.output,
          difference(run_(request).output, answer.output).has_value()};
}

void ProgramExaminer::prepare(Worker& /*worker*/, const std::filesystem::path& solution,
                              PerApi<bool> /*sides*/) {
  constexpr u64 kOtherSeeds = 4;
  const u64 seed = rules_.seed.value();
  bool seed_matters = false;
  bool kernels_matter = false;
  for (const CaseSpec& spec : survey_.cases) {
    std::vector<Solved>& runs = solved_.emplace_back();
    for (const u32 lanes : widths_of(spec))
      runs.push_back(solve(request_for(spec, solution, seed, lanes)));
    const Solved& first = runs.front();
    kernels_matter |= first.needs_kernels;
    for (u64 more = 1; !seed_matters && more <= kOtherSeeds; ++more) {
      const ProgramRequest other = request_for(spec, solution, seed + more, first.lanes);
      seed_matters = difference(run_(other).output, first.output).has_value();
    }
  }
  limit_ = time_limit(rules_, longest_);
  if (!seed_matters || !kernels_matter) {
    survey_.why_a_constant_passes = fmt::format(
        "it prints the same {}, so a program that only prints that would pass; draw its inputs "
        "from the argument \"{{seed}}\", as with srand(atoi(argv[1])), and print some of its "
        "results",
        seed_matters ? "if no kernel runs" : "for every seed");
  }
}

Grade ProgramExaminer::grade_run(ProgramRequest request, const Solved& solved) const {
  const ProgramAnswer answer = run_(request);
  Grade grade = grade_of_run(answer.result);
  if (grade.mark != Mark::pass) return grade;
  if (const auto wrong = difference(answer.output, solved.output))
    return failed_as("wrong result", *wrong);
  request.skips_kernels = true;
  if (solved.needs_kernels && !difference(run_(request).output, solved.output))
    return failed_as("no work on the GPU", "it prints the same if its kernels do nothing");
  return {};
}

Grade ProgramExaminer::grade(Worker& /*worker*/, std::size_t number,
                             const std::filesystem::path& sources, PerApi<bool> /*sides*/) const {
  try {
    for (const Solved& solved : solved_[number]) {
      const Grade part = grade_run(
          request_for(survey_.cases[number], sources, rules_.seed.value(), solved.lanes), solved);
      if (part.mark != Mark::pass) return at_width(part, solved.lanes);
    }
    return {};
  } catch (const Error& cause) {
    return grade_of(cause);
  }
}

}  // namespace lanewise
