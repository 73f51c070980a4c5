#include "verify/portability/judge.hpp"

#include "common/lists.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

std::set<u32> widths_of(const Device& device) {
  std::set<u32> widths = device.subgroup_sizes;
  widths.insert(device.subgroup_size);
  for (const auto& [width, value] : device.width_values) widths.insert(width);
  return widths;
}

std::string widths_missing(const std::vector<u32>& ran) {
  std::vector<std::string> missing;
  for (const u32 width : kPortableWidths) {
    if (std::ranges::count(ran, width) == 0) missing.push_back(std::to_string(width));
  }
  return missing.empty() ? "fewer than 4 lanes" : join(missing) + " lanes";
}

bool has_findings(const Variations& simulated) {
  return !simulated.others.findings.empty() ||
         std::ranges::any_of(simulated.widths,
                             [](const WidthRun& run) { return !run.part.findings.empty(); });
}

// Whether the simulator ran this very case at that width.
bool covers(const Variations& simulated, u32 width) {
  return simulated.is_full_size && std::ranges::any_of(simulated.widths, [&](const WidthRun& run) {
           return run.part.widths == std::vector{width};
         });
}

void note_refusal(WidthRun& run, const Device& device, bool was_simulated) {
  if (run.refusal.empty()) return;
  const std::string what = was_simulated
                               ? "a real driver"
                               : fmt::format("{} lanes on {}", device.subgroup_size, device.name);
  run.part.not_covered.push_back(what + ": " + run.refusal);
}

// Takes back the findings of a driver that may itself be wrong: one with a known fault, or one that
// only disagrees with the simulator. Returns whether the cause is unknown.
bool excuse(WidthRun& run, const Device& device, bool simulator_passed) {
  std::vector<Finding>& findings = run.part.findings;
  const bool only_disagrees =
      simulator_passed &&
      (device.is_cpu() || std::ranges::all_of(findings, [](const Finding& finding) {
         return finding.kind == FindingKind::width_dependent;
       }));
  if (findings.empty() || (!only_disagrees && run.caveats.empty())) return false;

  std::string gap = fmt::format("{} lanes on {}, where {}", run.part.widths.at(0), device.name,
                                findings.front().message);
  if (simulator_passed) gap += "; the simulator disagrees, and finds no fault in the shader";
  run.part = {.needs = run.part.needs, .not_covered = {gap}};
  for (const std::string& caveat : run.caveats)
    run.part.notes.push_back({NoteKind::driver_fault, caveat});
  return run.caveats.empty();
}

}  // namespace

void PortabilityJudge::open_workers() {
  for (const PhysicalDevice& physical : Worker().survey().devices) {
    if (!physical.vulkan || physical.vulkan->is_simulated()) continue;
    const Device& device = *physical.vulkan;
    for (const u32 width : widths_of(device)) {
      DeviceOptions options = options_;
      options.wanted = {.cuda = false, .vulkan = true};
      options.device = device.uuid;
      Environment environment;
      if (device.width_values.contains(width)) {
        environment[device.width_variable] = device.width_values.at(width);
      } else if (width != device.subgroup_size) {
        options.subgroup_size = width;
      }
      Worker worker(std::move(options), std::move(environment));
      try {
        // Opening it counts the lanes with a ballot.
        const Device probed = worker.open().planning_device();
        if (probed.subgroup_size != width)
          throw Unsupported("it ran {} lanes instead", probed.subgroup_size);
        workers_.push_back({width, probed, std::move(worker)});
      } catch (const Error& cause) {
        gaps_.push_back(fmt::format("{} lanes on {}: {}", width, device.name, cause.what()));
      }
    }
  }
}

Portability PortabilityJudge::judge(const Case& request, Variations simulated,
                                    Worker::Seconds timeout) {
  if (!std::exchange(is_open_, true)) open_workers();
  const bool simulator_found_faults = has_findings(simulated);
  Snapshot standard = simulated.widths.empty() || simulator_found_faults
                          ? Snapshot{}
                          : simulated.widths.front().snapshot;
  if (standard.width != 0) standard.name = "on the simulator";

  std::vector<WidthRun> runs = simulated.widths;
  for (const WidthRun& run : runs)
    std::ranges::copy(run.part.widths, std::back_inserter(simulated.others.simulated_widths));
  std::ranges::copy(gaps_, std::back_inserter(simulated.others.not_covered));
  bool is_disputed = false;
  for (auto& [width, device, worker] : workers_) {
    const bool is_wanted = request.lanes.empty() || std::ranges::count(request.lanes, width) > 0;
    const bool adds_nothing = simulator_found_faults && device.is_cpu() && covers(simulated, width);
    if (!is_wanted || adds_nothing || simulated.unsafe_widths.contains(width)) continue;
    WidthRun& run = runs.emplace_back();
    try {
      run = run_at_width(worker, request, standard, timeout);
    } catch (const Error& cause) {
      run.part = {.not_covered = {fmt::format("{} lanes on {}: error: {}", width, device.name,
                                              cause.what())},
                  .error_code = cause.code()};
    }
    note_refusal(run, device, covers(simulated, width));
    is_disputed =
        excuse(run, device, !simulator_found_faults && covers(simulated, width)) || is_disputed;
    if (standard.width == 0 && !run.part.widths.empty()) standard = std::move(run.snapshot);
  }
  // To have nothing to compute is the point of some edge cases.
  for (WidthRun& run : runs)
    run.has_output = (run.has_output && simulated.has_stored) || request.edge;

  Portability verdict = combine(runs, std::move(simulated.others), profile_);
  if (is_disputed && verdict.findings.empty()) verdict.portable.reset();
  return verdict;
}

Portability combine(const std::vector<WidthRun>& runs, Portability others, const Profile& profile) {
  Portability verdict = std::move(others);
  verdict.profile = profile.name;
  std::vector<Portability> parts;
  std::set<u32> widths;
  for (const WidthRun& run : runs) {
    const Portability& part = parts.emplace_back(run.part);
    widths.insert(part.widths.begin(), part.widths.end());
    verdict.needs.features.insert(part.needs.features.begin(), part.needs.features.end());
    for (const auto& [limit, needed] : part.needs.limits) verdict.needs.use(limit, needed);
    for (const std::string& gap : part.not_covered) add_once(verdict.not_covered, gap);
    for (const Note& note : part.notes) add_once(verdict.notes, note);
    verdict.error_code = std::max(verdict.error_code, part.error_code);
  }
  verdict.widths.assign(widths.begin(), widths.end());
  std::ranges::sort(verdict.simulated_widths);
  verdict.not_covered.insert(verdict.not_covered.begin(), widths_missing(verdict.widths));

  for (const Finding& finding : std::exchange(verdict.findings, distinct_findings(parts))) {
    if (!has_fault(verdict.findings, finding)) verdict.findings.push_back(finding);
  }
  const std::vector<Finding> over_limit = profile.exceeded_by(verdict.needs);
  verdict.findings.insert(verdict.findings.begin(), over_limit.begin(), over_limit.end());

  const bool has_output = std::ranges::any_of(runs, &WidthRun::has_output);
  if (!has_output && !widths.empty() && verdict.findings.empty())
    verdict.not_covered.emplace_back("any value, since no element of an output was stored");
  const bool ran_enough = widths.size() > 1 || !verdict.simulated_widths.empty();
  if (!verdict.findings.empty()) {
    verdict.portable = false;
  } else if (has_output && ran_enough && verdict.error_code == ExitCode::passed) {
    verdict.portable = true;
  }
  return verdict;
}

}  // namespace lanewise
