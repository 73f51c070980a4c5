#include "common/portability/judge.hpp"

#include <algorithm>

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

bool has_like(const std::vector<Finding>& findings, FindingKind kind, const std::string& buffer) {
  return std::ranges::any_of(
      findings, [&](const Finding& other) { return other.kind == kind && other.buffer == buffer; });
}

// One for each kind and buffer. A fault that some width is free of depends on the width.
std::vector<Finding> distinct_findings(const std::vector<Portability>& parts) {
  std::vector<Finding> all;
  for (const Portability& part : parts) std::ranges::copy(part.findings, std::back_inserter(all));
  std::ranges::stable_sort(
      all, {}, [](const Finding& finding) { return finding.kind != FindingKind::width_dependent; });

  std::vector<Finding> kept;
  for (Finding& finding : all) {
    const bool everywhere = std::ranges::all_of(parts, [&](const Portability& part) {
      return part.widths.empty() || has_like(part.findings, finding.kind, finding.buffer);
    });
    if (!everywhere) finding.kind = FindingKind::width_dependent;
    if (finding.kind != FindingKind::width_dependent)
      finding.explanation.reset();  // The case has it.
    const bool is_explained = finding.kind == FindingKind::differs &&
                              has_like(kept, FindingKind::width_dependent, finding.buffer);
    if (!is_explained && !has_like(kept, finding.kind, finding.buffer)) kept.push_back(finding);
  }
  return kept;
}

std::string widths_missing(const std::vector<u32>& ran) {
  std::vector<std::string> missing;
  for (u32 width = 4; width <= 128; width *= 2) {
    if (std::ranges::count(ran, width) == 0) missing.push_back(std::to_string(width));
  }
  return missing.empty() ? "fewer than 4 lanes" : join(missing) + " lanes";
}

}  // namespace

PortabilityJudge::PortabilityJudge(const Profile& profile, const DeviceOptions& options)
    : profile_(profile) {
  for (const PhysicalDevice& physical : Worker().survey().devices) {
    if (!physical.vulkan) continue;
    for (const u32 width : widths_of(*physical.vulkan))
      add_worker(*physical.vulkan, width, options);
  }
}

void PortabilityJudge::add_worker(const Device& device, u32 width, DeviceOptions options) {
  options.wanted = {.cuda = false, .vulkan = true};
  options.device = device.uuid;
  Environment environment;
  if (device.width_values.contains(width)) {
    environment[device.width_variable] = device.width_values.at(width);
  } else if (width != device.subgroup_size) {
    options.subgroup_size = width;
  }
  try {
    Worker worker(std::move(options), std::move(environment));
    // Opening it counts the lanes with a ballot.
    const u32 probed = worker.open().planning_device().subgroup_size;
    if (probed != width) throw Unsupported("it ran {} lanes instead", probed);
    workers_.push_back({width, std::move(worker)});
  } catch (const Error& cause) {
    gaps_.push_back(fmt::format("{} lanes on {}: {}", width, device.name, cause.what()));
  }
}

Portability PortabilityJudge::judge(const Case& request, Worker::Seconds timeout) {
  std::vector<Portability> parts{{.not_covered = gaps_}};
  Snapshot standard;
  for (WidthWorker& each : workers_) {
    try {
      WidthRun run = each.worker.run_at_width(request, standard, timeout);
      if (standard.width == 0) standard = std::move(run.snapshot);
      parts.push_back(std::move(run.part));
    } catch (const Error& cause) {
      parts.push_back(
          {.not_covered = {fmt::format("{} lanes: error: {}", each.width, cause.what())},
           .error_code = cause.code()});
    }
  }
  return combine(parts, profile_);
}

Portability combine(const std::vector<Portability>& parts, const Profile& profile) {
  Portability verdict{.profile = profile.name, .findings = distinct_findings(parts)};
  std::set<u32> widths;
  for (const Portability& part : parts) {
    widths.insert(part.widths.begin(), part.widths.end());
    verdict.needs.features.insert(part.needs.features.begin(), part.needs.features.end());
    for (const auto& [limit, needed] : part.needs.limits) verdict.needs.use(limit, needed);
    for (const std::string& gap : part.not_covered) add_once(verdict.not_covered, gap);
    verdict.error_code = std::max(verdict.error_code, part.error_code);
  }
  verdict.widths.assign(widths.begin(), widths.end());
  verdict.not_covered.insert(verdict.not_covered.begin(), widths_missing(verdict.widths));
  std::ranges::move(profile.exceeded_by(verdict.needs), std::back_inserter(verdict.findings));

  if (!verdict.findings.empty()) {
    verdict.portable = false;
  } else if (widths.size() > 1 && verdict.error_code == ExitCode::passed) {
    verdict.portable = true;
  }
  return verdict;
}

}  // namespace lanewise
