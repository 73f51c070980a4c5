#include "verify/variations/run_verdict.hpp"

#include "common/text.hpp"
#include "verify/variations/smaller_case.hpp"

namespace lanewise {
namespace {

constexpr const char* kFloatDoubt = "could come from what a GPU approximates, fuses or cancels";

void leave_undecided(GapKind kind, std::string reason, Result& result) {
  result.status = Status::undecided;
  result.gaps.push_back({kind, reason});
  result.reason = std::move(reason);
}

std::size_t outputs_with_elements(const Plan& plan) {
  return static_cast<std::size_t>(std::ranges::count_if(plan.buffers, [](const Buffer& buffer) {
    return buffer.role == Role::output && buffer.count > 0;
  }));
}

// ", and lines 11-12 of a.comp never ran"
std::string lines_never_run(const SimulatedRun& run, Api api) {
  Simulation simulation = run.simulation();
  simulation.sides = {api == Api::cuda, api == Api::vulkan};
  simulation.options.counts_lines = true;
  simulation.budget_as_written.reset();
  const SimulatedRun counted(std::move(simulation));
  std::map<std::string, std::vector<u64>> by_file;
  for (const LineCounts& line : counted.insight(api)->recording.lines) {
    if (line.instructions == 0 && line.line != 0) by_file[line.file].push_back(line.line);
  }
  std::vector<std::string> parts;
  parts.reserve(by_file.size());
  for (const auto& [file, lines] : by_file) {
    parts.push_back(
        fmt::format("line{} {} of {}", lines.size() == 1 ? "" : "s", as_ranges(lines), file));
  }
  return parts.empty() ? "" : fmt::format(", and {} never ran", join(parts));
}

// Returns whether each side stored something.
bool require_stores(const SimulatedRun& run, Result& result) {
  for (const Api api : kApis) {
    const Insight* side = run.insight(api);
    if (side == nullptr || side->has_stored || side->is_sample()) continue;
    const std::string reason =
        fmt::format("no thread of the {} stored anything", api == Api::cuda ? "kernel" : "shader");
    const bool has_outputs =
        std::ranges::count(run.plan().buffers, Role::output, &Buffer::role) > 0;
    if (has_outputs && outputs_with_elements(run.plan()) == 0) {
      result.gaps.push_back({GapKind::empty, "no output has an element, so " + reason});
    } else {
      leave_undecided(GapKind::nothing_stored, reason + lines_never_run(run, api), result);
    }
    return false;
  }
  return true;
}

// For a sample that has no findings.
void judge_values_left(const SimulatedRun& run, const Case& asked, Result& result) {
  const std::vector<std::string> unjudged = run.run().unjudged_outputs();
  if (unjudged.empty()) return;
  const std::string lack =
      fmt::format("a sample of blocks leaves no element of {} to judge", join(unjudged));
  if (const auto smaller = run.small_enough_to_judge()) {
    const std::string size = changed_params(smaller->simulation().request, asked);
    FloatDoubt doubt(*smaller);
    Result values = careful_result(*smaller, smaller->simulation().request, doubt);
    doubt_agreement(*smaller, values);
    for (Finding& finding : values.findings) finding.message += fmt::format(" (At {}.)", size);
    result.status = values.status;
    result.reason = values.reason;
    result.rules = values.rules;
    result.findings = values.findings;
    std::ranges::copy(values.gaps, std::back_inserter(result.gaps));
    result.notes.push_back(remark(fmt::format("{}, so values were judged at {}", lack, size)));
    return;
  }
  const std::string advice = lack + "; give a size param a `min`, and a smaller size can be run";
  if (unjudged.size() == outputs_with_elements(run.plan())) {
    leave_undecided(GapKind::no_values, advice, result);
  } else {
    result.status = Status::unchecked;
    result.notes.push_back({NoteKind::no_reference, advice});
  }
}

}  // namespace

Result careful_result(const SimulatedRun& run, const Case& asked, FloatDoubt& doubt) {
  Result result = run.result();
  if (const std::string smaller = changed_params(run.simulation().request, asked);
      !smaller.empty()) {
    result.notes.push_back(remark(
        fmt::format("it was simulated at {}, since its own size is past the budget", smaller)));
  }
  if (!result.findings.empty()) {
    const Finding first = result.findings.front();
    doubt.keep_certain(result.findings);
    if (!result.findings.empty()) return result;
    std::string reason = fmt::format("the difference {}: {}", kFloatDoubt, first.message);
    if (first.explanation && !first.explanation->patterns.empty() && !asked.pair.empty())
      reason += "; " + first.explanation->patterns.back();
    leave_undecided(GapKind::undecided, std::move(reason), result);
  } else if (!asked.pair.empty() && require_stores(run, result)) {
    judge_values_left(run, asked, result);
  }
  return result;
}

void doubt_agreement(const SimulatedRun& run, Result& result) {
  const bool agrees = result.status == Status::identical || result.status == Status::equivalent ||
                      result.status == Status::not_shown;
  if (!agrees || !result.sides.cuda || !result.sides.vulkan || !approximation_could_break(run))
    return;
  leave_undecided(GapKind::undecided,
                  fmt::format("the sides agree here, but a difference {}; a looser `compare` or "
                              "`precise` settles it",
                              kFloatDoubt),
                  result);
}

}  // namespace lanewise
