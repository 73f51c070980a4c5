#include "cli/case_runner.hpp"

#include "cli/replay.hpp"
#include "cli/searching.hpp"
#include "common/run/run_case.hpp"
#include "verify/pair/shrink.hpp"
#include "verify/variations/choices.hpp"
#include "verify/variations/joint_verdict.hpp"

namespace lanewise::cli {
namespace {

// In the code itself, by the simulator's runs beside the real one.
bool has_detected_fault(const Result& result) {
  return (result.portability &&
          std::ranges::any_of(result.portability->findings, &Finding::was_detected)) ||
         (result.simulated &&
          std::ranges::any_of(result.simulated->findings, &Finding::was_detected));
}

// Only --portability runs a kernel in other orderings.
bool is_of_an_ordering(const Finding& finding) {
  return finding.kind == FindingKind::schedule_dependent && finding.side == Api::cuda;
}

bool needs_orderings(const Case& request, const Result& result) {
  return request.varies_orderings &&
         std::ranges::any_of(result.simulators_findings(), is_of_an_ordering);
}

}  // namespace

CaseRunner::CaseRunner(const RunOptions& options, Worker& worker, const System& system,
                       KnownFindings known)
    : options_(options),
      timeout_(options.timeout_seconds),
      worker_(worker),
      system_(system),
      known_(std::move(known)) {
  if (options.portability)
    judge_.emplace(Profile::named(options.profile), options.device, !system.simulated);
}

void CaseRunner::run(Case request, std::vector<Result>& results, u64 sharers) {
  const auto save_to = std::exchange(request.save_to, std::nullopt);
  request.idioms_are_findings = options_.profile == "core";
  request.varies_orderings = judge_ && !request.pair.empty();
  const bool has_portability = judge_ && request.sides.vulkan;
  for (const Api api : kApis) request.sides[api] &= options_.device.wanted[api];
  Variations simulated = has_portability ? simulate_variations(request) : Variations{};
  // Under --portability, the other widths are the variations' to run.
  Case at_one_width = request;
  if (judge_ && !request.lanes.empty()) at_one_width.lanes = {widths_for(request).front()};
  Case first = system_.simulated ? at_one_width : request;
  first.save_to = save_to;
  const std::optional<Result> instead = withheld(first, simulated);
  Result& result = results.emplace_back(instead ? *instead : worker_.run(first, timeout_));
  const bool failed_by_itself = result.status == Status::mismatch;
  if (!request.pair.empty() && !request.sides.cuda && !request.sides.vulkan) result.gaps.clear();

  if (wants_simulated_verdict(request, result)) add_simulated_verdict(at_one_width, result);
  if (has_portability && result.status != Status::error)
    add_portability(request, std::move(simulated), result);
  if (has_detected_fault(result)) {
    std::erase_if(result.notes,
                  [](const Note& note) { return note.kind == NoteKind::driver_fault; });
  }
  known_.mark(result);
  if (failed_by_itself && !instead) add_replay(request, result);
  if (!wants_search(request, result)) return;
  request.save_to = save_to;
  Searching{options_, worker_, known_}.add_to(result, request, sharers);
}

// The simulator must have run some side.
bool CaseRunner::wants_search(const Case& request, const Result& result) const {
  return !request.pair.empty() && !request.timed && options_.search != 0U && result.coverage &&
         result.status != Status::error && !result.has_failed();
}

Variations CaseRunner::simulate_variations(const Case& request) {
  if (!options_.simulates || !request.unreadable.empty()) return {};
  try {
    return lanewise::simulate_variations(worker_, request, options_.profile, timeout_);
  } catch (const Error& cause) {
    return {.others = {.not_covered = {fmt::format("the simulator: {}", cause.what())},
                       .gaps = {gap_of(cause)}}};
  }
}

// A shader that would stray or hang is not given to a real driver.
std::optional<Result> CaseRunner::withheld(const Case& request, const Variations& simulated) const {
  const auto& vulkan = system_.devices.vulkan;
  if (system_.simulated || !vulkan) return std::nullopt;
  const bool has_one_width = std::ranges::count(simulated.widths, true, [](const WidthRun& run) {
                               return !run.part.widths.empty();
                             }) == 1;
  if (!simulated.unsafe_widths.contains(vulkan->subgroup_size) &&
      !(has_one_width && !simulated.unsafe_widths.empty()))
    return std::nullopt;

  Result result{.status = variant_of(request).naive ? Status::shown : Status::mismatch};
  for (const WidthRun& run : simulated.widths) {
    if (has_one_width || run.part.widths == std::vector{vulkan->subgroup_size}) {
      std::ranges::copy_if(run.part.findings, std::back_inserter(result.findings),
                           &Finding::was_detected);
    }
  }
  if (result.findings.empty())
    std::ranges::copy_if(simulated.others.findings, std::back_inserter(result.findings),
                         &Finding::was_detected);
  result.notes.push_back(remark(fmt::format(
      "this was simulated, and not given to {}, which it could crash or hang", vulkan->name)));
  if (request.save_to) result.notes.push_back(remark("so nothing was saved"));
  return named(std::move(result), request);
}

bool CaseRunner::wants_simulated_verdict(const Case& request, const Result& result) const {
  if (!options_.simulates || system_.simulated) return false;
  const PerApi<bool>& wanted = options_.device.wanted;
  if (request.pair.empty())
    return result.status != Status::error && !system_.devices.cuda && wanted.cuda && wanted.vulkan;
  // After a crash or a hang, the detectors may well name its cause.
  if (result.error_code == ExitCode::bad_input && result.status == Status::error) return false;
  return std::ranges::any_of(kApis, [&](Api api) {
    const bool ran_on_a_gpu = result.sides[api] && !system_.devices[api]->is_cpu();
    return request.sides[api] && !(request.timed && ran_on_a_gpu);
  });
}

void CaseRunner::add_simulated_verdict(const Case& request, Result& result) {
  Result answer;
  try {
    answer = simulate_beside_device(worker_, request, timeout_);
  } catch (const Error& cause) {
    answer.simulated = {.reason = cause.what(), .gaps = {gap_of(cause)}};
  }
  const bool blames_the_driver = !answer.findings.empty();
  join_verdicts(std::move(answer), request, system_, result);
  if (blames_the_driver) {
    result.replay = replay_command(request, false);
  } else if (result.simulated && result.simulated->status == Status::mismatch) {
    result.replay = replay_command(request, needs_orderings(request, result)) +
                    (options_.device.device.empty() ? " --device sim" : "");
  }
}

void CaseRunner::add_portability(const Case& request, Variations simulated, Result& result) {
  // The simulated kernel is the reference that a pair lacks.
  const auto& against_kernel = result.simulators_findings();
  for (const Finding& finding : against_kernel) {
    const bool differs = finding.kind == FindingKind::differs && finding.side == Api::vulkan;
    if ((differs || is_of_an_ordering(finding)) && (result.simulated || system_.simulated))
      simulated.others.findings.push_back(finding);
  }
  for (const WidthRun& run : simulated.widths) {
    if (result.coverage) merge_lines(result.coverage->files, run.lines);
  }

  Portability& verdict =
      result.portability.emplace(judge_->judge(request, std::move(simulated), timeout_));
  std::erase_if(verdict.notes,
                [&](const Note& note) { return std::ranges::count(result.notes, note) > 0; });
  if (verdict.findings.empty()) return;
  result.replay = replay_command(request, true);
  const bool was_hidden = result.status == Status::not_shown || result.status == Status::unchecked;
  if (was_hidden && variant_of(request).naive) result.status = Status::shown;
}

void CaseRunner::add_replay(const Case& request, Result& result) {
  // What a detector saw says more than what a real device gave, so its command is kept.
  const bool replays_detector =
      !system_.simulated && !result.replay.empty() && has_detected_fault(result);
  const bool portability = needs_orderings(request, result);
  if (!replays_detector) result.replay = replay_command(request, portability);
  if (request.pair.empty() || request.timed || result.findings.front().is_known) return;
  try {
    const Case smallest =
        shrink(request, result.findings.front(), system_.planning_device().subgroup_size,
               [&](const Case& smaller) { return worker_.run(smaller, timeout_); });
    if (smallest.params == request.params) return;
    result.smallest = smallest.chosen;
    if (!replays_detector) result.replay = replay_command(smallest, portability);
  } catch (const InputError& cause) {  // The manifest is being edited.
    result.notes.push_back(remark(fmt::format("no smaller size was tried: {}", cause.what())));
  }
}

std::string CaseRunner::replay_command(const Case& request, bool portability) const {
  return cli::replay_command(options_, system_, request, portability);
}

}  // namespace lanewise::cli
