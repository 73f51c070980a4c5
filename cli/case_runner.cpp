#include "cli/case_runner.hpp"

#include <fmt/ranges.h>

#include "common/run/run_case.hpp"
#include "common/text.hpp"
#include "verify/pair/expression.hpp"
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

void CaseRunner::run(Case request, std::vector<Result>& results) {
  const auto save_to = std::exchange(request.save_to, std::nullopt);
  request.idioms_are_findings = options_.profile == "core";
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
    result.replay =
        replay_command(request, false) + (options_.device.device.empty() ? " --device sim" : "");
  }
}

void CaseRunner::add_portability(const Case& request, Variations simulated, Result& result) {
  // The simulated kernel is the reference that a pair lacks.
  const auto& against_kernel = result.simulated ? result.simulated->findings : result.findings;
  for (const Finding& finding : against_kernel) {
    const bool differs = finding.kind == FindingKind::differs && finding.side == Api::vulkan;
    if (differs && (result.simulated || system_.simulated))
      simulated.others.findings.push_back(finding);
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
  if (!replays_detector) result.replay = replay_command(request, false);
  if (request.pair.empty() || request.timed || result.findings.front().is_known) return;
  try {
    const Case smallest =
        shrink(request, result.findings.front(), system_.planning_device().subgroup_size,
               [&](const Case& smaller) { return worker_.run(smaller, timeout_); });
    if (smallest.params == request.params) return;
    result.smallest = smallest.chosen;
    if (!replays_detector) result.replay = replay_command(smallest, false);
  } catch (const InputError& cause) {  // The manifest is being edited.
    result.notes.push_back(remark(fmt::format("no smaller size was tried: {}", cause.what())));
  }
}

std::string CaseRunner::replay_command(const Case& request, bool portability) const {
  portability = portability || request.idioms_are_findings;  // --profile needs it.
  std::string command;
  const std::string variable = system_.planning_device().width_variable;
  if (const auto value = environment(variable.c_str()))
    command = fmt::format("{}={} ", variable, shell_word(*value));
  command += request.timed ? "lanewise run" : "lanewise check";
  const auto add = [&](bool wanted, std::string_view flag, const std::string& value = "") {
    if (wanted) command += fmt::format("{}{}", flag, value.empty() ? "" : " " + shell_word(value));
  };
  add(true, "", request.what());
  for (const auto& [name, value] : request.pair.empty() ? request.params : request.chosen) {
    add(true, " --set", name + "=" + literal(value));
  }
  for (const auto& [buffer, file] : request.inputs)
    add(true, " --input", fmt::format("{}={}", buffer, file));
  const DeviceOptions& opened = options_.device;
  add(request.seed != Case{}.seed, " --seed", std::to_string(request.seed));
  add(opened.wanted.cuda != opened.wanted.vulkan, " --api", opened.wanted.cuda ? "cuda" : "vulkan");
  add(!opened.device.empty(), " --device", opened.device);
  add(opened.robust_buffers, " --robust-buffers");
  add(opened.host_visible, " --host-visible");
  add(!options_.selection.lanes.empty() && (portability || system_.simulated), " --lanes",
      fmt::format("{}", fmt::join(request.lanes, ",")));
  add(!options_.simulates, " --no-simulate");
  add(request.run_reference, " --run-reference");
  add(portability, " --portability");
  add(portability && options_.profile != RunOptions{}.profile, " --profile", options_.profile);
  return command;
}

}  // namespace lanewise::cli
