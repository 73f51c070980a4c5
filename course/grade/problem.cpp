#include "course/grade/problem.hpp"

#include "verify/pair/graded.hpp"
#include "verify/portability/judge.hpp"
#include "verify/search/calls.hpp"
#include "verify/variations/choices.hpp"

namespace lanewise {
namespace {

Case one_side(const Problem& problem, const std::filesystem::path& sources, Api api,
              bool is_answered = true) {
  Case request = problem.request;
  request.grading = {sources,
                     {api == Api::cuda, api == Api::vulkan},
                     is_answered ? problem.answers / key(api) : "",
                     problem.holds_limits};
  if (api == Api::cuda) request.lanes = {kWarpLanes};
  request.varies_orderings =
      api == Api::cuda && is_answered;  // A shader's are among its variations.
  return request;
}

Case at_width(Case request, u32 width) {
  request.lanes = {width};
  return request;
}

// What a shader gives as other GPUs would run it. The simulator's word is all, so that a grade is
// the same on every machine, and no driver meets a student's code.
Portability portability_of(Worker& worker, const Case& request, const std::string& profile,
                           Worker::Seconds limit) {
  return PortabilityJudge(Profile::named(profile), {}, false)
      .judge(request, simulate_variations(worker, request, profile, limit), limit);
}

// Also gives the widths that a shader ran at.
Grade grade_side(const Problem& problem, Worker& worker, const Case& request, Worker::Seconds limit,
                 std::vector<u32>& ran) {
  const Result first = worker.run(at_width(request, widths_for(request).front()), limit);
  Grade grade = grade_of(first);
  if (!request.grading->sides.vulkan || !first.ran() || grade.mark == Mark::fail) return grade;
  // Where the last bits left that run undecided, these runs try both extremes.
  try {
    const Portability verdict = portability_of(worker, request, problem.profile, limit);
    ran = verdict.widths;
    return grade_of(verdict, problem.widths);
  } catch (const Error& cause) {
    return grade_of(cause);
  }
}

}  // namespace

Grade Problem::answer(Worker& worker, const std::filesystem::path& sources, Api api,
                      Worker::Seconds limit) const {
  namespace fs = std::filesystem;
  const fs::path folder = answers / key(api);
  const Case unanswered = one_side(*this, sources, api, false);
  std::vector<u32> wanted = widths_for(unanswered);
  if (std::ranges::none_of(read_manifest(request.pair).buffers, &BufferSpec::width_dependent))
    wanted.resize(1);

  for (const u32 width : wanted) {
    Case saved = at_width(unanswered, width);
    saved.save_to = folder / "saved";
    const Result result = worker.run(saved, limit);
    const bool is_first = width == wanted.front();
    if (result.status == Status::skipped && !is_first) continue;  // It requires another width.
    if (!result.ran() || !result.findings.empty()) return grade_of(result);
    if (!result.save_error.empty()) throw EnvironmentError("{}", result.save_error);
    fs::rename(fs::path(*saved.save_to) / request.name() / key(api), answers_at(folder, width));
    if (is_first) fs::create_directory_symlink(answers_at(folder, width), answers_at(folder, 0));
  }
  return {};
}

Grade Problem::solve(Worker& worker, const std::filesystem::path& sources, Api api,
                     Worker::Seconds limit) {
  Grade own = answer(worker, sources, api, limit);
  if (own.mark != Mark::pass) return own;
  std::vector<u32> ran;
  own = grade_side(*this, worker, one_side(*this, sources, api), limit, ran);
  if (api == Api::vulkan) widths = ran;
  return own;
}

Grade Problem::grade(Worker& worker, const std::filesystem::path& sources, Api api,
                     Worker::Seconds limit) const {
  std::vector<u32> ran;
  return grade_side(*this, worker, one_side(*this, sources, api), limit, ran);
}

Grade Problem::grade_once(Worker& worker, const std::filesystem::path& sources, Api api,
                          Worker::Seconds limit) const {
  const Case side = one_side(*this, sources, api);
  return grade_of(worker.run(at_width(side, widths_for(side).front()), limit));
}

Grade Problem::grade_by_search(Worker& worker, const std::filesystem::path& sources, Api api,
                               SearchOptions options, Worker::Seconds limit) const {
  Case side = one_side(*this, sources, api, false);
  side.seed = Case().seed;  // Every class meets the same search, so no grade rests on luck.
  side.grading->holds_limits = false;  // They are set for the cases' own sizes.
  side.sides = options.solution.value().sides = side.grading->sides;
  if (api == Api::vulkan) options.profile = profile;
  for (const auto& [name, value] : request.chosen) options.held.insert(name);
  try {
    Searched found = search(worker, side, options, limit);
    if (found.endless_case) return failed_as(kDoesNotFinish, "with " + *found.endless_case);
    return found.findings.empty() ? Grade{} : failed_by(std::move(found.findings));
  } catch (const Error& cause) {
    return {.mark = Mark::undecided,
            .reason = fmt::format("the search did not finish: {}", cause.what()),
            .summary = "the simulator cannot tell"};
  }
}

}  // namespace lanewise
